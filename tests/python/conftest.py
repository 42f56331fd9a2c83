"""These tests meet the installed wheel, the program and the libretro core from outside, as their users do."""

import os
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

pytest_plugins = ["pytester"]

PROJECT = Path(__file__).resolve().parents[2]
BUILT = PROJECT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"
PROGRAM = BUILT / "megascope"
CORE = BUILT / "libmegascope_libretro.so"
STAR_CATCHER = PROJECT / "roms/star-catcher/rom.bin"
CRAB_BEACH = PROJECT / "roms/crab-beach"
LANTERN = PROJECT / "roms/lantern/rom.bin"
FIRST_LAMP = PROJECT / "roms/lantern/tests/first-lamp.srm"
HARDWARE = PROJECT / "test-roms/hardware"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def program(*arguments, check=True):
    return subprocess.run([PROGRAM, *map(str, arguments)], check=check, capture_output=True, text=True, timeout=120)


def read_picture(source):
    return np.asarray(Image.open(source).convert("RGB"))


def picture_of_program(rom, frames, *options):
    program("run", rom, "--headless", "--frames", frames, "--screenshot", "expected.png", *options)
    return read_picture("expected.png")


def rom_of(*words):
    """A ROM that runs these words of 68000 code, and then stands still."""
    code = struct.pack(f">{len(words) + 1}H", *words, 0x60FE)
    return (struct.pack(">II", 0xFFFE00, 0x200).ljust(0x100, b"\0") + b"SEGA".ljust(0x100) + code).ljust(0x400, b"\0")
