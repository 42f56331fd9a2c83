//! Finds a GCC for the 68000: on the PATH, or where a package manager or a kit installs one.

use crate::mistakes::{Mistake, Result};
use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

const NAMES: [&str; 3] = ["m68k-linux-gnu-gcc", "m68k-elf-gcc", "m68k-unknown-elf-gcc"];

/// The variables that name the folders of Homebrew, SGDK, Marsdev and Gendev.
const FOLDER_VARIABLES: [&str; 5] = ["HOMEBREW_PREFIX", "GDK", "GDK_WIN", "MARSDEV", "GENDEV"];
/// Where those are installed unless the user says otherwise.
const USUAL_FOLDERS: [&str; 7] = [
    "/opt/homebrew",
    "/usr/local",
    "/home/linuxbrew/.linuxbrew",
    "/opt/toolchains/mars",
    "/opt/gendev",
    "/opt/sgdk",
    "C:/SGDK",
];
const IN_HOME: [&str; 4] = ["SGDK", "sgdk", "mars", ".linuxbrew"];

const HOW_TO_GET_ONE: &str = "there is no compiler for the 68000. To get one:
  Debian, Ubuntu:      sudo apt install gcc-m68k-linux-gnu
  Fedora:              sudo dnf install gcc-m68k-linux-gnu
  macOS, other Linux:  brew install m68k-elf-gcc
  Windows:             unpack SGDK, which has one, into C:\\SGDK, or name its folder in GDK
To use any other, put it on the PATH as m68k-elf-gcc, or name it in ROMGEN_CC";

pub(super) fn find_compiler() -> Result<PathBuf> {
    if let Some(chosen) = env::var_os("ROMGEN_CC").filter(|name| !name.is_empty()) {
        let chosen = PathBuf::from(chosen);
        return match target_of(&chosen) {
            Some(_) => Ok(from_any_folder(chosen)),
            None => Err(Mistake::about(
                &chosen,
                "ROMGEN_CC names this, and it does not run",
                "correct or unset it",
            )),
        };
    }
    let candidates = NAMES.map(PathBuf::from).into_iter().chain(installed());
    let mut working =
        candidates.filter(|path| target_of(path).is_some_and(|it| it.starts_with("m68k")));
    working.next().map(from_any_folder).ok_or_else(|| Mistake::general(HOW_TO_GET_ONE))
}

/// SGDK for Windows calls its compiler plain `gcc`.
fn installed() -> impl Iterator<Item = PathBuf> {
    let named = FOLDER_VARIABLES.into_iter().filter_map(env::var_os).map(PathBuf::from);
    let in_home = env::home_dir().into_iter().flat_map(|home| IN_HOME.map(|name| home.join(name)));
    let folders = named.chain(USUAL_FOLDERS.map(PathBuf::from)).chain(in_home);
    let files = ["bin/m68k-elf-gcc", "m68k-elf/bin/m68k-elf-gcc", "bin/gcc"];
    let paths = folders
        .flat_map(move |folder| files.map(|file| folder.join(format!("{file}{EXE_SUFFIX}"))));
    paths.filter(|path| path.is_file())
}

fn target_of(compiler: &Path) -> Option<String> {
    let output = Command::new(compiler).arg("-dumpmachine").output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The compiler runs in another folder than ours.
fn from_any_folder(compiler: PathBuf) -> PathBuf {
    std::path::absolute(&compiler).ok().filter(|path| path.is_file()).unwrap_or(compiler)
}
