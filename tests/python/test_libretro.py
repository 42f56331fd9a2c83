"""The libretro core, in a frontend of our own and in RetroArch."""

import os
import shutil
import subprocess
import wave
from pathlib import Path

import lz4.block
import megascope
import msgpack
import numpy as np
import pytest
from conftest import (
    CORE,
    FIRST_LAMP,
    HARDWARE,
    LANTERN,
    PROJECT,
    STAR_CATCHER,
    picture_of_program,
    program,
    read_picture,
)
from frontend import JOYPAD, LIGHT_GUN, MOUSE, SAVE_RAM, SYSTEM_RAM, Frontend

START, DOWN = (0, JOYPAD, 3), (0, JOYPAD, 5)
# Debian's RetroArch aborts without a message bus. On this one it can start no service.
EMPTY_BUS = """<busconfig><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


@pytest.fixture
def frontend():
    frontend = Frontend()
    yield frontend
    frontend.core.retro_deinit()


def word_address(rom, name):
    return megascope.Emulator(rom).evaluate(f"&{name}") & 0xFFFF


@pytest.mark.parametrize(("region", "rate"), [("us", 59.92), ("eu", 49.70)])
def test_pictures_sound_and_ram_are_the_programs(frontend, region, rate):
    frontend.settings[b"megascope_region"] = region.encode()
    assert frontend.load(STAR_CATCHER.read_bytes())
    assert frontend.format().fps == pytest.approx(rate, abs=0.01)
    assert frontend.core.retro_get_region() == (region == "eu")
    frontend.run(50)
    frontend.input[DOWN] = 1
    frontend.run(50)
    options = ["--region", region, "--press", "down@50+50", "--wav", "all.wav", "--dump-ram", "end.ram"]
    assert np.array_equal(frontend.picture, picture_of_program(STAR_CATCHER, 100, *options))
    with wave.open("all.wav") as sound:
        assert sound.getframerate() == frontend.format().sample_rate
        assert b"".join(frontend.sound) == sound.readframes(10**6)
    for ram in (frontend.memory(SYSTEM_RAM), frontend.map[0xFF0000]):
        assert np.array_equal(ram.view("<u2"), np.fromfile("end.ram", ">u2"))
    assert frontend.memory(SAVE_RAM) is None and frontend.messages == []


@pytest.mark.parametrize(
    ("port", "name", "held", "options"),
    [
        (0, "Three-button pad", {(0, JOYPAD, 1): 1, (0, JOYPAD, 8): 1}, "--port1 pad3 --press a+c@0+9"),
        (
            0,
            "Team Player",
            {(2, JOYPAD, 10): 1, (4, JOYPAD, 2): 1},
            "--port1 team-player --press p3:x@0+9 --press p5:mode@0+9",
        ),
        (1, "EA 4-Way Play", {(3, JOYPAD, 0): 1}, "--port1 ea-4way --press p4:b@0+9"),
        (
            1,
            "Mouse",
            {(1, MOUSE, 0): 4, (1, MOUSE, 1): -2, (1, MOUSE, 3): 1},
            "--port2 mouse --press p2:c+move=4,-2@0+9",
        ),
        (
            1,
            "Menacer",
            {(1, LIGHT_GUN, 13): -0x4000, (1, LIGHT_GUN, 2): 1},
            "--port2 menacer --press p2:a+aim=80,112@0+9",
        ),
    ],
)
def test_each_device_gets_its_players_input(frontend, port, name, held, options):
    frontend.load(STAR_CATCHER.read_bytes())
    frontend.core.retro_set_controller_port_device(port, frontend.devices[name])
    frontend.input = held
    frontend.run(1)
    state = frontend.save()
    Path("core.state").write_bytes(state[4:][: int.from_bytes(state[:4], "little")])
    program("run", STAR_CATCHER, "--headless", "--frames", 1, "--save-state", "program.state", *options.split())
    assert ports_in("core.state") == ports_in("program.state")


def ports_in(path):
    """The console's model, and its ports with their devices and what is held."""
    packed = Path(path).read_bytes().partition(b"\n")[2][4:]
    machine = msgpack.unpackb(lz4.block.decompress(packed))["machine"]
    return machine["model"], machine["io"]


def test_states_have_one_size_and_bring_the_game_back(frontend):
    frontend.load(STAR_CATCHER.read_bytes())
    size = len(frontend.save())
    frontend.run(50)
    state = frontend.save()
    frontend.run(30)
    picture = frontend.picture
    for bad in (b"", b"\0" * size, state[:2000], state[:500] + b"?" + state[501:]):
        assert not frontend.restore(bad)
    assert len(frontend.messages) == 4 and frontend.restore(state) and len(state) == size
    frontend.run(30)
    assert np.array_equal(frontend.picture, picture)


def test_it_loads_the_programs_states_of_any_release_and_region(frontend):
    frontend.load(STAR_CATCHER.read_bytes())
    program("run", STAR_CATCHER, "--headless", "--frames", 50, "--region", "eu", "--save-state", "eu.state")
    for path in (PROJECT / "tests/fixtures/demo-1.state", Path("eu.state")):
        state = path.read_bytes()
        for form in (state, len(state).to_bytes(4, "little") + state + b"\0" * 99):
            assert frontend.restore(form)
            frontend.run(3)
            assert np.array_equal(frontend.picture, picture_of_program(STAR_CATCHER, 3, "--load-state", path))
    assert frontend.formats[-1] == 50


def test_a_battery_save_is_loaded_and_outlives_an_old_state(frontend):
    frontend.load(LANTERN.read_bytes())
    blank = frontend.save()
    frontend.memory(SAVE_RAM)[:] = np.fromfile(FIRST_LAMP, np.uint8)
    frontend.run(100)
    frontend.input[START] = 1
    frontend.run(60)
    options = ["--sram-copy", FIRST_LAMP, "--press", "start@100+60"]
    assert np.array_equal(frontend.picture, picture_of_program(LANTERN, 160, *options))
    assert frontend.restore(blank)
    frontend.run(5)
    assert frontend.memory(SAVE_RAM).tobytes() == frontend.map[0].tobytes() == FIRST_LAMP.read_bytes()


def test_cheats_and_writes_to_ram_reach_the_game(frontend):
    frontend.load(STAR_CATCHER.read_bytes())
    frontend.run(40)
    state = frontend.save()
    at = word_address(STAR_CATCHER, "game.score")
    score = frontend.memory(SYSTEM_RAM)[at : at + 2].view("<u2")
    score[0] = 0x123
    frontend.run(2)
    assert score[0] == 0x123
    frontend.core.retro_cheat_set(0, True, f"FF{at:04X}:0456".encode())
    frontend.core.retro_cheat_set(1, True, b"%s%n")
    assert frontend.restore(state) and "no cheat code" in frontend.messages[0]
    frontend.run(2)
    assert score[0] == 0x456
    frontend.core.retro_cheat_reset()
    score[0] = 7
    frontend.run(2)
    assert score[0] == 7


def test_calls_without_a_game_do_no_harm(frontend):
    assert not frontend.core.retro_load_game(None) and not frontend.load(b"no ROM")
    assert len(frontend.messages) == 1
    frontend.core.retro_reset()
    frontend.core.retro_cheat_set(0, True, None)
    frontend.core.retro_set_controller_port_device(99, 99)
    frontend.run(1)
    assert not frontend.restore(b"x") and not frontend.core.retro_serialize(None, 0)
    assert frontend.memory(SYSTEM_RAM) is None and frontend.sound == []


def test_unsafe_code_is_in_one_file():
    sources = (PROJECT / "tools/libretro/src").glob("*.rs")
    assert [path.name for path in sources if "unsafe_code" in path.read_text()] == ["entry.rs"]


def retroarch(rom, frames, **settings):
    """It runs without a window, and gives the last picture."""
    here = Path.cwd()
    drivers = {f"{part}_driver": "null" for part in ("video", "audio", "input", "input_joypad", "menu")}
    folders = {f"{part}_directory": here for part in ("savefile", "savestate", "system", "libretro")}
    folders["libretro_info_path"] = here
    usual = dict.fromkeys(["video_gpu_screenshot", "config_save_on_exit", "threaded_data_runloop_enable"], "false")
    Path("retroarch.cfg").write_text(
        "".join(f'{key} = "{it}"\n' for key, it in (drivers | folders | usual | settings).items())
    )
    shutil.copy(rom, "game.md")
    shutil.copy(CORE, "megascope_libretro.so")
    shutil.copy(PROJECT / "tools/libretro/megascope_libretro.info", here)
    Path("last.png").unlink(missing_ok=True)
    Path("bus.xml").write_text(EMPTY_BUS)
    command = ["dbus-run-session", "--config-file=bus.xml", "--", "retroarch", "-v", "-c", "retroarch.cfg", "-L"]
    command += [
        here / "megascope_libretro.so",
        "game.md",
        f"--max-frames={frames}",
        "--max-frames-ss",
        f"--max-frames-ss-path={here / 'last.png'}",
    ]
    subprocess.run(command, check=True, timeout=120, env={"HOME": here, "PATH": os.environ["PATH"]})
    return read_picture("last.png")


def test_retroarch_plays_a_game_and_loads_its_state():
    played = retroarch(STAR_CATCHER, 300, savestate_auto_save="true")
    assert np.array_equal(played, picture_of_program(STAR_CATCHER, 300))
    assert not Path("game.srm").exists()

    # RetroArch reads a state while the game runs, so some of these frames come before it.
    resumed = retroarch(STAR_CATCHER, 150, savestate_auto_load="true")
    game = megascope.Emulator(STAR_CATCHER)
    game.run(300)
    game.run_until(lambda: np.array_equal(game.picture, resumed), 150)
    assert np.array_equal(resumed, picture_of_program(STAR_CATCHER, game.frames))


def test_retroarch_keeps_a_battery_save():
    rom = HARDWARE / "save-ram.bin"
    first = retroarch(rom, 30)
    assert np.array_equal(first, picture_of_program(rom, 30, "--sram", "program.srm"))
    assert Path("game.srm").read_bytes() == Path("program.srm").read_bytes()

    shutil.copy(FIRST_LAMP, "game.srm")
    with_continue = picture_of_program(LANTERN, 100, "--sram-copy", FIRST_LAMP)
    assert np.array_equal(retroarch(LANTERN, 100), with_continue)
    assert not np.array_equal(with_continue, picture_of_program(LANTERN, 100))
    assert Path("game.srm").read_bytes() == FIRST_LAMP.read_bytes()
