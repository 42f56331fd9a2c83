//! Runs GCC, and turns what it links into a ROM.

use crate::source::{Mistake, Result, Sources};
use object::read::elf::ElfFile32;
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

const COMPILERS: [&str; 3] = ["m68k-linux-gnu-gcc", "m68k-elf-gcc", "m68k-unknown-elf-gcc"];

/// Store merging makes word accesses at odd addresses, which a 68000 faults on. A sibling call
/// would make a step look like the next one's parent. Loops must not become calls of `memset`,
/// which is itself such a loop. The induction variables that GCC invents are slow on a 68000.
const COMPILE: &str = "-m68000 -mstrict-align -std=gnu11 -O2 -g -ffreestanding -fno-pic -fomit-frame-pointer \
    -fno-store-merging -fno-optimize-sibling-calls -fno-tree-loop-distribute-patterns -fno-strict-aliasing -fwrapv \
    -fno-ivopts -fno-common -ffunction-sections -fdiagnostics-color=never -Werror=implicit-function-declaration -c";
/// No libgcc: Debian's is 68020 code. A build ID would land on the vector table.
const LINK: &str = "-m68000 -nostdlib -static -T engine/rom.ld -Wl,--build-id=none,--gc-sections,-z,noexecstack -o rom.elf";

const HEADER_END: usize = 0x200;
const CHECKSUM: usize = 0x18E;
const ROM_END: usize = 0x1A4;

pub(crate) struct Linked {
    pub(crate) rom: Vec<u8>,
    pub(crate) elf: Vec<u8>,
    pub(crate) rom_used: usize,
    pub(crate) ram_used: usize,
    pub(crate) functions: BTreeSet<String>,
    /// The bytes of each variable. Of statics that share a name, the largest.
    pub(crate) sizes: BTreeMap<String, usize>,
    /// The addresses at which events note their scope.
    pub(crate) marks: BTreeSet<u32>,
}

pub(crate) struct Toolchain {
    compiler: OsString,
    pub(crate) denies_warnings: bool,
}

impl Toolchain {
    pub(crate) fn find(denies_warnings: bool) -> Result<Self> {
        let runs = |compiler: &OsString| {
            Command::new(compiler)
                .arg("--version")
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status()
                .is_ok()
        };
        let compiler = match std::env::var_os("ROMGEN_CC") {
            // The compiler runs in another folder.
            Some(chosen) if runs(&chosen) => std::path::absolute(&chosen).ok().filter(|path| path.is_file()).map_or(chosen, Into::into),
            Some(chosen) => return Err(Mistake::about(Path::new(&chosen), "ROMGEN_CC names this, and it does not run", "correct or unset it")),
            None => COMPILERS.map(OsString::from).into_iter().find(runs).ok_or_else(|| {
                Mistake::general(
                    "there is no compiler for the 68000: install gcc-m68k-linux-gnu (Debian, Ubuntu: `sudo apt install gcc-m68k-linux-gnu`),\n\
                     or put an m68k-elf-gcc on the PATH, or name it in ROMGEN_CC",
                )
            })?,
        };
        Ok(Self { compiler, denies_warnings })
    }

    /// `files` lie in `folder`, and the compiler runs there, so that it never sees another path.
    pub(crate) fn build(
        &self,
        sources: &Sources,
        folder: &Path,
        files: &[String],
    ) -> Result<Linked> {
        let object_of = |file: &String| format!("{file}.o");
        let compile = |file: &String| {
            let mut arguments: Vec<_> = COMPILE.split_whitespace().map(OsString::from).collect();
            for spelling in
                [Some(folder.to_owned()), folder.canonicalize().ok()].into_iter().flatten()
            {
                arguments.push(
                    [OsString::from("-ffile-prefix-map="), spelling.into(), "=.".into()]
                        .into_iter()
                        .collect(),
                );
            }
            let warnings: &[&str] =
                if self.denies_warnings { &["-Wall", "-Wextra", "-Werror"] } else { &[] };
            let unnamed = file.ends_with(".s").then_some("-g0");
            arguments.extend(
                warnings
                    .iter()
                    .copied()
                    .chain(unnamed)
                    .chain([file, "-o", &object_of(file)])
                    .map(OsString::from),
            );
            self.run(sources, folder, &arguments)
        };
        let workers = std::thread::available_parallelism().map_or(2, usize::from);
        std::thread::scope(|scope| {
            let work = |first: usize| {
                scope.spawn(move || files.iter().skip(first).step_by(workers).try_for_each(compile))
            };
            let running: Vec<_> = (0..workers).map(work).collect();
            running.into_iter().try_for_each(|worker| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })?;
        let link = LINK
            .split(' ')
            .map(OsString::from)
            .chain(files.iter().map(|file| object_of(file).into()));
        self.run(sources, folder, &link.collect::<Vec<_>>())?;
        let path = folder.join("rom.elf");
        let elf = std::fs::read(&path)
            .map_err(|error| Mistake::about(&path, "cannot read what the linker wrote", error))?;
        read_elf(elf)
            .map_err(|error| Mistake::about(&path, "the linker wrote no ELF for the 68000", error))
    }

    fn run(&self, sources: &Sources, folder: &Path, arguments: &[OsString]) -> Result {
        let output = Command::new(&self.compiler)
            .args(arguments)
            .current_dir(folder)
            .env("PWD", folder)
            .env("LC_ALL", "C")
            .output();
        let output = output.map_err(|error| {
            Mistake::about(Path::new(&self.compiler), "cannot run the compiler", error)
        })?;
        if output.status.success() {
            Ok(())
        } else {
            Err(blame(sources, &String::from_utf8_lossy(&output.stderr)))
        }
    }
}

/// Only inline C and assembly can be wrong by now, and `#line` tells where they came from.
fn blame(sources: &Sources, complaints: &str) -> Mistake {
    let is_error = |line: &&str| {
        ["error: ", "Error: ", "undefined reference", "multiple definition"]
            .iter()
            .any(|sign| line.contains(sign))
    };
    for complaint in complaints
        .lines()
        .filter(is_error)
        .chain(complaints.lines().filter(|line| line.contains("note: ")))
    {
        let mut files: Vec<_> = sources.files.iter().enumerate().collect();
        files.sort_by_key(|(_, file)| std::cmp::Reverse(file.name.len()));
        for (index, file) in files {
            let Some((_, rest)) = complaint.split_once(&format!("{}:", file.name)) else {
                continue;
            };
            let line = rest.split(':').next().and_then(|digits| digits.parse().ok());
            let Some(span) = line.and_then(|line| sources.span_of_line(index, line)) else {
                continue;
            };
            let cause = rest.split_once(": ").map_or(rest, |(_, cause)| cause);
            let cause = cause.trim_start_matches("error: ").trim_start_matches("Error: ");
            return span.mistake(format!(
                "in this inline code: {}",
                cause.split(" [-W").next().unwrap_or(cause)
            ));
        }
    }
    let first = complaints
        .lines()
        .find(is_error)
        .or(complaints.lines().next())
        .unwrap_or("it gave no reason");
    Mistake::general(format!(
        "the compiler failed: {first}\nif the project's inline C or assembly is not the cause, this is a fault of romgen's"
    ))
}

fn read_elf(mut elf: Vec<u8>) -> object::Result<Linked> {
    let file = ElfFile32::<Endianness>::parse(&*elf)?;
    let mut rom = Vec::new();
    for section in
        [".text", ".rodata", ".data"].into_iter().filter_map(|name| file.section_by_name(name))
    {
        // The first values of variables follow the rest directly.
        if section.name()? != ".data" {
            rom.resize(section.address() as usize, 0);
        }
        rom.extend(section.data()?);
    }
    let in_ram = [".data", ".bss"].into_iter().filter_map(|name| file.section_by_name(name));
    let ram_used = in_ram.map(|section| section.size() as usize).sum();
    let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
    let functions = functions.filter_map(|symbol| symbol.name().ok().map(str::to_owned)).collect();
    let mut sizes = BTreeMap::new();
    for symbol in file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Data) {
        let size = sizes.entry(symbol.name()?.to_owned()).or_default();
        *size = (symbol.size() as usize).max(*size);
    }
    let marks = file.section_by_name(".marks").map_or(Ok(&[][..]), |section| section.data())?;
    let marks = marks.as_chunks().0.iter().map(|&bytes| u32::from_be_bytes(bytes)).collect();
    let text_offset = file
        .section_by_name(".text")
        .and_then(|text| text.file_range())
        .map_or(0, |range| range.0 as usize);

    // Some flash cartridges and emulators refuse a ROM that is small or of an odd size.
    let rom_used = rom.len();
    rom.resize(rom_used.max(HEADER_END).next_multiple_of(0x8000), 0);
    let checksum = rom[HEADER_END..]
        .as_chunks()
        .0
        .iter()
        .fold(0_u16, |sum, &word| sum.wrapping_add(u16::from_be_bytes(word)));
    let last = rom.len() as u32 - 1;
    for image in [&mut rom[..], &mut elf[text_offset..]] {
        image[CHECKSUM..][..2].copy_from_slice(&checksum.to_be_bytes());
        image[ROM_END..][..4].copy_from_slice(&last.to_be_bytes());
    }
    Ok(Linked { rom, elf, rom_used, ram_used, functions, sizes, marks })
}
