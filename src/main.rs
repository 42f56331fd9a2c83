fn main() -> std::process::ExitCode {
    megascope::internals::run_command_line()
}
