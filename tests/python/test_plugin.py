"""The pytest plugin, in a project of its own."""

import shlex
import shutil
from pathlib import Path

import numpy as np
from conftest import STAR_CATCHER, picture_of_program, read_picture

TESTS = """
import megascope, pytest

def test_passes(game):
    game.run(5)

@pytest.mark.parametrize("name", ["a/b: $(c)"])
def test_fixture(game, name):
    game.run(50)
    game.press("down", frames=20)
    game.set("game.score", 990)
    game.run(3)
    assert False

def test_own_variable():
    game = megascope.Emulator(open("it's here/rom.bin", "rb").read(), region="eu")
    game.run(40)
    game.restore(open("it's here/old.state", "rb").read())
    game.run_until("$frame < 0", 7)
"""


def test_a_failure_leaves_its_play_and_the_command_that_opens_it(pytester):
    shutil.copytree(STAR_CATCHER.parent, "it's here")
    shutil.copy(STAR_CATCHER.parents[2] / "tests/fixtures/demo-1.state", "it's here/old.state")
    pytester.makepyfile(TESTS)
    result = pytester.runpytest_subprocess("--megascope-rom=it's here/rom.bin", "--show-capture=no")
    result.assert_outcomes(passed=1, failed=2)
    commands = [shlex.split(line) for line in result.outlines if line.startswith("megascope run ")]
    assert len(commands) == len(list(Path("megascope-failures").iterdir())) == 2
    for _, _, rom, debug, *options, pause, frame in commands:
        assert (debug, pause) == ("--debug", "--pause-at")
        left = read_picture(Path(options[-1]).with_name("picture.png"))
        frames = 7 if "--load-state" in options else int(frame) + 1
        assert np.array_equal(picture_of_program(rom, frames, *options), left)
    assert commands[0][-1] == "72" and "--load-state" in commands[1]


def test_wrapped_and_vector_environments_and_attributes_are_found(pytester):
    pytester.makepyfile(f"""
import gymnasium, megascope

class TestThem:
    def setup_method(self):
        self.game = megascope.Emulator({str(STAR_CATCHER)!r})

    def test_it(self):
        env = gymnasium.make("Megascope-v0", rom=self.game)
        envs = megascope.VectorEnv(self.game, 2)
        assert False
""")
    assert sum(line.startswith("megascope run ") for line in pytester.runpytest_subprocess().outlines) == 4


def test_a_missing_rom_is_explained(pytester):
    pytester.makepyfile("def test_it(game): pass")
    pytester.runpytest_subprocess().stdout.fnmatch_lines(["*set megascope_rom*"])
