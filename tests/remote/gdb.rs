use super::{MEGASCOPE, Running, faulty_rom, game_file};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// Only so that a broken server fails its test, and does not hang it.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Server {
    pub process: Running,
    address: String,
}

impl Server {
    pub fn start(rom: &Path) -> Self {
        let mut command = Command::new(MEGASCOPE);
        command.args(["gdb", "--headless", "--port", "0"]).arg(rom).stderr(Stdio::piped());
        let mut process = Running(command.spawn().unwrap());
        // Byte by byte, so that whatever follows is left for the test.
        let mut line = String::new();
        let mut errors = BufReader::with_capacity(1, process.0.stderr.as_mut().unwrap());
        errors.read_line(&mut line).unwrap();
        let address = line.split_whitespace().last().unwrap().to_owned();
        assert!(address.starts_with("127.0.0.1:"), "{line}");
        Self { process, address }
    }

    /// Each line of the script is a command, and then what it must print, behind each `=>`.
    /// Returns standard error, where GDB prints the monitor's answers.
    fn drive(&self, elf: Option<&Path>, script: &str) -> String {
        let steps: Vec<Vec<_>> =
            script.trim().lines().map(|line| line.split("=>").map(str::trim).collect()).collect();
        let commands: Vec<_> = steps.iter().map(|step| step[0]).collect();
        let (answers, errors) = self.answers(elf, &commands);
        for (step, answer) in steps.iter().zip(&answers) {
            assert!(
                step[1..].iter().all(|part| answer.contains(part)),
                "{step:?} in\n{}{errors}",
                answers.concat()
            );
        }
        errors
    }

    /// What GDB prints for each command, and its standard error.
    pub fn answers(&self, elf: Option<&Path>, commands: &[&str]) -> (Vec<String>, String) {
        let mut gdb = assert_cmd::Command::new("gdb-multiarch");
        gdb.timeout(PATIENCE);
        gdb.current_dir(game_file(""))
            .args(["-nx", "-batch", "-ex", "set endian big", "-ex"])
            .arg(format!("target remote {}", self.address));
        gdb.args(commands.iter().flat_map(|command| ["-ex", "echo <next>", "-ex", command]));
        let output = gdb.args(elf).output().expect("tools/test installs gdb-multiarch");
        let [printed, errors] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let answers: Vec<_> = printed.split("<next>").skip(1).map(str::to_owned).collect();
        assert_eq!(answers.len(), commands.len(), "{printed}{errors}");
        (answers, errors)
    }

    fn connect(&self) -> Client {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Client(stream)
    }
}

struct Client(TcpStream);

impl Client {
    fn send(&mut self, body: &[u8]) {
        let sum = body.iter().fold(0u8, |sum, &byte| sum.wrapping_add(byte));
        self.0.write_all(&[b"$", body, format!("#{sum:02x}").as_bytes()].concat()).unwrap();
    }

    fn byte(&mut self) -> char {
        let mut byte = [0];
        self.0.read_exact(&mut byte).unwrap();
        byte[0].into()
    }

    fn reply(&mut self) -> String {
        while self.byte() != '$' {}
        let body = std::iter::repeat_with(|| self.byte()).take_while(|&byte| byte != '#').collect();
        self.0.read_exact(&mut [0; 2]).unwrap();
        body
    }

    fn ask(&mut self, body: &str) -> String {
        self.send(body.as_bytes());
        self.reply()
    }
}

#[test]
fn gdb_breaks_prints_watches_and_goes_back() {
    let mut server = Server::start(&game_file("rom.bin"));
    let monitored = server.drive(
        Some(&game_file("rom.elf")),
        "
        info symbol $pc => start in section
        break start_actors
        continue => Breakpoint 1, start_actors ()
        break spawn
        continue => Breakpoint 2, spawn ( => <actors+20> => 128)
        backtrace => #0  spawn => in start_actors () => in main ()
        print actors[0] => kind = SAUCER, x = 73728, y = 98304
        finish => start_actors ()
        delete 2
        watch game.ticks
        continue => Old value = 0 => New value = 1
        continue => Old value = 1 => New value = 2
        reverse-continue => Old value = 2 => New value = 1
        delete 3
        reverse-continue => Breakpoint 1, start_actors ()
        print actors[0].x => = 0
        next => game.random = 0x5EED
        next => player->kind = SAUCER
        print/x game.random => 0x5eed
        reverse-step => game.random = 0x5EED
        print game.random => = 0
        reverse-continue => Breakpoint 1
        reverse-continue => No more reverse-execution history
        delete
        tbreak collide
        continue => collide ()
        set var game.score = 1234
        set $d3 = 0x12345678
        stepi
        reverse-stepi
        stepi
        print/x $d3 => 0x12345678
        rwatch actors[5].points
        continue => Hardware read watchpoint => Value =
        print game.score => = 1234
        delete
        monitor break vint
        continue => SIGTRAP => vertical_interrupt ()
        monitor bt
        kill => killed
        ",
    );
    assert!(
        monitored.contains("vertical_interrupt at main.c:13\nwait_for_frame at"),
        "{monitored}"
    );
    assert!(server.process.0.wait().unwrap().success());
}

#[test]
fn a_fault_stops_before_its_instruction() {
    let rom = faulty_rom();
    Server::start(rom.path()).drive(
        None,
        "
        continue => SIGBUS
        print/x $pc => 0x212
        stepi
        print/x $pc => 0x218
        ",
    );
}

#[test]
fn bad_packets_and_vanishing_clients_harm_nothing() {
    let server = Server::start(&game_file("rom.bin"));
    let mut client = server.connect();
    let at_reset = client.ask("g");
    assert_eq!(at_reset.len(), 18 * 8);

    client.0.write_all(b"noise\xFF\0$cut short$g#00").unwrap();
    assert_eq!(client.byte(), '-');
    let oversized = format!("Mff0000,80000:{}", "ab".repeat(0x8_0000));
    for bad in [
        &oversized,
        "m0,ffffffff",
        "mffffffff,ffffffffffffffff",
        "mzz,1",
        "m800000,4",
        "M0,2:abcd",
        "Mffffff,2:abcd",
        "Mff0000,2:x",
        "G00",
        "P11=00000201",
        "P0=12",
        "Z0,201,2",
        "Z2,ff0000",
        "Z0,11223344556677,2",
    ] {
        assert!(client.ask(bad).starts_with('E'), "{bad:.40}");
    }
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..500 {
        let starts = [
            "m",
            "p",
            "z",
            "H",
            "T",
            "q",
            "qXfer:features:read:",
            "qSupported:",
            "Q",
            "vFile:",
            "",
        ];
        let rest = (0..random.usize(..24)).map(|_| *random.choice(b"0189af,,::;=-\xFF\0").unwrap());
        let rest: Vec<u8> = rest.collect();
        client.send(&[random.choice(starts).unwrap().as_bytes(), &rest].concat());
        client.reply();
    }
    assert_eq!(client.ask("g"), at_reset);
    assert_eq!(client.ask("mff0000,4"), "00000000");

    // One leaves in the middle of a packet, with a watchpoint set.
    assert_eq!(client.ask("Z2,ff0000,10000"), "OK");
    client.0.write_all(b"$Mff0000,2:ab").unwrap();
    drop(client);
    let mut client = server.connect();
    assert_eq!(client.ask("g"), at_reset);

    // Its watchpoint is gone, so only Ctrl-C stops the game.
    while client.ask("mff0000,200").trim_matches('0').is_empty() {
        client.send(b"c");
        std::thread::sleep(Duration::from_millis(50));
        client.0.write_all(&[3]).unwrap();
        assert_eq!(client.reply(), "S02");
    }

    // Another leaves while the game runs.
    client.send(b"c");
    drop(client);
    let mut client = server.connect();
    let stopped = client.ask("g");
    assert_eq!(client.ask("g"), stopped);
    assert!(client.ask("bc").contains("replaylog:begin"));
    assert_eq!(client.ask("g"), at_reset);
}
