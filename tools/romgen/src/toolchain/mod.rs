//! Runs GCC on the files of a build.

mod blame;
mod finding;
mod linked;

use crate::Options;
use crate::emit::{has_scripts, is_of_long_script};
use crate::mistakes::{Mistake, Result};
use crate::source::Sources;
pub(crate) use linked::Linked;
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Mutex;
use std::{io, thread};

/// Store merging makes word accesses at odd addresses, which a 68000 faults on. A sibling call
/// would make a step look like the next one's parent. Loops must not become calls of `memset`,
/// which is itself such a loop. The induction variables that GCC invents are slow on a 68000.
const COMPILE: &str = "-m68000 -mstrict-align -std=gnu11 -O2 -g -ffreestanding -fno-pic -fomit-frame-pointer \
    -fno-store-merging -fno-optimize-sibling-calls -fno-tree-loop-distribute-patterns -fno-strict-aliasing -fwrapv \
    -fno-ivopts -pipe -fno-common -ffunction-sections -fdiagnostics-color=never -Werror=implicit-function-declaration -c";
/// No libgcc: Debian's is 68020 code. A build ID would land on the vector table.
const LINK: &str = "-m68000 -nostdlib -static -T engine/rom.ld -Wl,--build-id=none,--gc-sections,-z,noexecstack -o rom.elf";

pub(crate) struct Toolchain {
    compiler: PathBuf,
    options: Options,
}

impl Toolchain {
    pub(crate) fn find(options: Options) -> Result<Self> {
        Ok(Self { compiler: finding::find_compiler()?, options })
    }

    /// `files` lie in `folder`, and the compiler runs there, so that it never sees another path.
    /// Gives `None` once the compiler's complaints are noted.
    pub(crate) fn build(
        &self,
        sources: &Sources,
        folder: &Path,
        files: &[String],
    ) -> Option<Linked> {
        let succeeded = |output| self.judge(sources, output);
        if self.compile_all(folder, files).into_iter().map(succeeded).filter(|ok| !ok).count() > 0 {
            return None;
        }
        let objects = files.iter().map(|file| format!("{file}.o"));
        if !succeeded(self.command(folder).args(LINK.split(' ')).args(objects).output()) {
            return None;
        }
        let path = folder.join("rom.elf");
        let read = || {
            let elf = std::fs::read(&path).map_err(|error| {
                Mistake::about(&path, "cannot read what the linker wrote", error)
            })?;
            linked::read_elf(elf).map_err(|error| {
                Mistake::about(&path, "the linker wrote no ELF for the 68000", error)
            })
        };
        sources.mistakes.note(read())
    }

    /// The game's own files come last and take longest, so they are started first.
    fn compile_all(&self, folder: &Path, files: &[String]) -> Vec<io::Result<Output>> {
        let waiting = Mutex::new(files.iter().rev());
        let next = || waiting.lock().ok()?.next();
        let work =
            || std::iter::from_fn(next).map(|file| self.compile(folder, file)).collect::<Vec<_>>();
        thread::scope(|scope| {
            let count = thread::available_parallelism().map_or(2, usize::from);
            let workers: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
            let results = workers.into_iter().map(|worker| worker.join());
            results
                .flat_map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        })
    }

    fn compile(&self, folder: &Path, file: &str) -> io::Result<Output> {
        let mut command = self.command(folder);
        command.args(COMPILE.split_whitespace());
        for spelling in [Some(folder.to_owned()), folder.canonicalize().ok()].into_iter().flatten()
        {
            // GCC before 13 passes only the second on to the assembler.
            for option in ["-ffile-prefix-map=", "-fdebug-prefix-map="] {
                command.arg(
                    [option.as_ref(), spelling.as_os_str(), "=.".as_ref()]
                        .into_iter()
                        .collect::<OsString>(),
                );
            }
        }
        if self.options.strict {
            command.args(["-Wall", "-Wextra", "-Werror"]);
        }
        if is_of_long_script(file) {
            command.args(["-Og", "-fno-var-tracking-assignments"]);
        } else if self.options.debug && has_scripts(file) {
            command.arg("-Og");
        }
        if file.ends_with(".s") {
            command.arg("-g0");
        }
        command.args([file, "-o", &format!("{file}.o")]).output()
    }

    fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.compiler);
        command.current_dir(folder).env("PWD", folder).env("LC_ALL", "C");
        // SGDK keeps the compiler's parts beside it, where GCC does not look by itself.
        if self.compiler.with_file_name(format!("cc1{EXE_SUFFIX}")).is_file() {
            command.arg("-B").arg(self.compiler.with_file_name(""));
        }
        command
    }

    /// Whether the compiler succeeded. If not, its complaints are noted.
    fn judge(&self, sources: &Sources, output: io::Result<Output>) -> bool {
        let mistakes = match output {
            Ok(output) if output.status.success() => return true,
            Ok(output) => blame::blame(sources, &String::from_utf8_lossy(&output.stderr)),
            Err(error) => vec![Mistake::about(&self.compiler, "cannot run the compiler", error)],
        };
        mistakes.into_iter().for_each(|mistake| sources.mistakes.add(mistake));
        false
    }
}
