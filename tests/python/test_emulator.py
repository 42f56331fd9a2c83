import copy
import io
import pickle
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import megascope
import numpy as np
import pytest
from conftest import CRAB_BEACH, FIRST_LAMP, LANTERN, PROJECT, STAR_CATCHER, picture_of_program, read_picture, rom_of


@pytest.fixture
def stars():
    game = megascope.Emulator(STAR_CATCHER)
    game.run(60)
    return game


def test_it_is_the_installed_wheel_and_needs_no_system_library():
    library = Path(megascope._native.__file__)
    assert PROJECT not in library.parents and library.name == "_native.abi3.so"
    needed = subprocess.check_output(["ldd", library], text=True).splitlines()
    of_every_system = ("linux-vdso", "libgcc_s", "libm.", "libc.", "libdl.", "libpthread.", "librt.", "/lib")
    assert [line for line in needed if not line.strip().startswith(of_every_system)] == []


def test_the_stub_matches_the_native_module():
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "megascope._native"], check=True)


def test_a_picture_is_the_programs_and_shows_in_a_notebook(stars):
    picture = stars.picture
    assert np.array_equal(picture, picture_of_program(STAR_CATCHER, 60))
    for part in (picture, picture[20:90, ::-2]):
        assert np.array_equal(read_picture(io.BytesIO(part._repr_png_())), part)
    assert picture[0]._repr_png_() is None
    assert type(picture.mean()) is np.float64 and type(picture == 0) is np.ndarray
    with pytest.raises(ValueError, match="png"):
        picture.save("rom.bin")


def test_states_go_through_bytes_files_and_pickle(stars):
    state = stars.save()
    state.write("60.state")
    stars.run(20)
    expected = stars.ram
    for form in (state, bytes(state), "60.state", Path("60.state"), pickle.loads(pickle.dumps(state))):
        stars.restore(form)
        stars.run(20)
        assert np.array_equal(stars.ram, expected)
    assert np.array_equal(stars.picture, picture_of_program(STAR_CATCHER, 20, "--load-state", "60.state"))


def test_a_copy_is_a_fork(stars):
    other = copy.deepcopy(stars)
    other.press("Right + down", frames=20)
    assert (stars.frames, other.frames) == (60, 80)
    assert other.actors[0].x > stars.actors[0].x
    other.run(2)
    assert other.evaluate("game.pad") == 0


@pytest.mark.parametrize(
    "data", [b"\x12\x34", bytearray(b"\x12\x34"), [0x12, 0x34], np.uint16(0x1234), np.array([0x1234], "<i2")]
)
def test_memory_takes_bytes_and_arrays(stars, data):
    stars.write(0xFF8000, data)
    assert stars.read(0xFF8000, 4).view(">u2").tolist() == [0x1234, 0]
    assert stars.ram[0x8001] == 0x34


@pytest.mark.parametrize(("value", "stored"), [(1e-7, 0), (-2.5, -2.5), (np.int16(-3), -3), (True, 1), ("1 + 1", 2)])
def test_set_takes_any_number(stars, value, stored):
    stars.set("actors[0].x", value)
    assert stars.evaluate("actors[0].x") == stored
    stars.set(0xFF8000, 5)
    assert stars.why(0xFF8000).new == 5


def test_a_release_build_has_its_types_and_actors():
    game = megascope.Emulator(CRAB_BEACH)
    game.run(30)
    game.press("start", frames=5)
    game.run_until(lambda: game.scene == "STATE_PLAY", 60)
    game.run(5)
    assert [actor.table for actor in game.actors if actor.player] == ["player"]
    assert "CRAB" in {actor.name for actor in game.actors}
    assert [row.index for row in game.table("enemies")][:2] == [0, 1]


def test_a_pixel_leads_to_its_code(stars):
    left, top, width, height = stars.actors[0].box or (stars.actors[0].x - 8, stars.actors[0].y - 8, 16, 16)
    answer = stars.why_pixel(int(left + width / 2), int(top + height / 2))
    assert answer.sprite == 0 and "draw_sprites" in str(answer)


def test_the_log_covers_the_play_before_the_question():
    # MOVE.W #$9E00 + LETTER, $C00004 sends a letter, and a zero ends the line.
    game = megascope.Emulator(rom_of(*(it for letter in b"hi\0" for it in (0x33FC, 0x9E00 + letter, 0xC0, 4))))
    game.run(3)
    assert game.log == ["hi"]


def test_a_battery_save_is_read_and_never_written():
    shutil.copy(FIRST_LAMP, "lamp.srm")
    game = megascope.Emulator(LANTERN, battery_save="lamp.srm", sample_rate=44_100)
    game.run(100)
    game.press("start")
    game.run_until('$scene == "caves"', 100)
    assert Path("lamp.srm").read_bytes() == FIRST_LAMP.read_bytes() == game.battery_save
    sound = game.take_sound()
    assert sound.dtype == np.int16 and sound.shape[1] == 2 and sound.any()
    assert len(sound) == pytest.approx(game.frames * 44_100 / game.frames_per_second, abs=800)
    assert game.take_sound().shape == (0, 2)


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda game: megascope.Emulator("none.bin"), FileNotFoundError, "none.bin"),
        (lambda game: megascope.Emulator(b"text"), megascope.FormatError, "bytes"),
        (lambda game: megascope.Emulator(STAR_CATCHER, region="pal"), ValueError, "us, jp or eu"),
        (lambda game: megascope.Emulator(STAR_CATCHER, port2="wheel"), ValueError, "team-player"),
        (lambda game: megascope.Emulator(7), TypeError, "int"),
        (lambda game: game.evaluate("game.scor"), megascope.ExpressionError, "score"),
        (lambda game: game.evaluate("1 / (game.ticks * 0)"), megascope.UnreadableError, "zero"),
        (lambda game: game.press("jump", frames=5), ValueError, "not a button"),
        (lambda game: game.press("a", player=9), ValueError, "1 to 8"),
        (lambda game: game.press(["a"]), TypeError, "texts"),
        (lambda game: game.run(-1), ValueError, "0 or more"),
        (lambda game: game.run(1.5), TypeError, "integer"),
        (lambda game: game.read(0xFF0000, 1 << 40), ValueError, "last address"),
        (lambda game: game.write(0xFF8000, [256]), ValueError, "256"),
        (lambda game: game.write(0xFF8000, np.array([1.5])), TypeError, "float64"),
        (lambda game: game.write(0x10, b"x"), ValueError, "not in RAM"),
        (lambda game: game.restore(b"junk"), megascope.FormatError, "not a Megascope save state"),
        (lambda game: game.save().write("no/folder.state"), OSError, "folder"),
        (lambda game: game.take_sound(), RuntimeError, "sample_rate"),
        (lambda game: game.why_pixel(400, 0), ValueError, "outside"),
    ],
)
def test_a_mistake_raises_what_python_would_and_harms_nothing(stars, mistake, error, words):
    ram = stars.ram
    with pytest.raises(error, match=words):
        mistake(stars)
    assert stars.frames == 60 and np.array_equal(stars.ram, ram)


def test_waiting_in_vain_and_missed_input_are_told(stars):
    with pytest.raises(TimeoutError, match="game.score < 0"):
        stars.run_until("game.score < 0", 5)
    with pytest.warns(megascope.GameWarning, match="player 3"):
        stars.press("a", player=3)


def test_running_lets_go_of_the_gil(stars):
    seen, has_begun = [], threading.Event()

    def other_thread():
        has_begun.wait()
        seen.append("other thread")

    thread = threading.Thread(target=other_thread)
    thread.start()
    # Python itself would now never switch threads.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        has_begun.set()
        while not seen and stars.frames < 3000:
            stars.run(10)
        assert seen
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_ctrl_c_ends_a_long_run():
    script = f"""
import _thread, megascope, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
game = megascope.Emulator({str(STAR_CATCHER)!r})
threading.Timer(0.1, _thread.interrupt_main).start()
game.run(10**12)
"""
    child = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=False)
    assert "KeyboardInterrupt" in child.stderr
