"""stable-retro's files. The expected values follow from its guide to integrations."""

import json
from pathlib import Path

import megascope
import numpy as np
import pytest
from conftest import STAR_CATCHER, rom_of

AT = 0xFF1001
NOTHING = np.zeros(12, np.int8)
TWO_BYTES = {"a": {"address": AT, "type": "|i1"}, "b": {"address": AT + 1.0, "type": "|i1"}}


def integration(variables, scenario, rom=None, encoding="utf-8", **options):
    Path("rom.md").write_bytes(rom or rom_of())
    for name, contents in [("data", {"info": variables}), ("scenario", scenario)]:
        Path(f"{name}.json").write_text(json.dumps(contents, indent=2), encoding, newline="\r\n")
    env = megascope.Env(".", **options)
    env.reset()
    return env


def step_with(env, *values):
    env.emulator.write(AT, [value % 256 for value in values])
    return env.step(NOTHING)


@pytest.mark.parametrize(
    ("variable", "stored", "value"),
    [
        ({"type": "<u2"}, "0201", 0x0102),
        ({"type": "<>u4"}, "03040102", 0x01020304),
        ({"type": "><u4"}, "02010403", 0x01020304),
        ({"type": ">u3"}, "010203", 0x010203),
        ({"type": ">d2"}, "1234", 1234),
        ({"type": "<d4"}, "78563412", 12345678),
        ({"type": ">n8"}, "3132333435363738", 12345678),
        ({"type": "|i1"}, "81", -127),
        ({"type": "|u1"}, "81", 129),
        ({"type": ">i8"}, "FFFFFFFFFFFFFFFE", -2),
        ({"type": ">u2", "mask": 0x0FF0}, "1234", 0x0230),
    ],
)
def test_each_type_is_decoded(variable, stored, value):
    env = integration({"it": {"address": AT, **variable}}, {})
    assert step_with(env, *bytes.fromhex(stored))[4] == {"it": value}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rewards_have_their_factors_and_measurements(encoding):
    variables = {
        "a": {"reward": 2, "penalty": 0.5},
        "b": {"measurement": "absolute", "op": "equal", "reference": 7, "reward": 100},
    }
    env = integration(TWO_BYTES, {"reward": {"variables": variables, "time": {"reward": -1}}}, encoding=encoding)
    assert [step_with(env, *values)[1] for values in [(3, 0), (3, 7), (-1, 7)]] == [5, 99, 97]


def test_an_ending_has_its_nodes_and_conditions():
    both = {"condition": " All", "variables": {"a": {"op": "positive"}, "b": {"op": "less-than", "reference": -2}}}
    done = {"variables": {"a": {"measurement": "delta", "op": "negative"}}, "nodes": {"both": both}}
    env = integration(TWO_BYTES, {"done": done})
    assert [step_with(env, *it)[2] for it in [(0, -3), (5, -2), (5, -3), (6, 0), (4, 0)]] == [0, 0, 1, 0, 1]


def test_expressions_may_name_the_variables_in_place_of_a_script():
    env = integration(
        TWO_BYTES, {"reward": {"script": "lua:f"}, "crop": [8, 16, 0, 100]}, reward="a * b", done="b == 3"
    )
    picture, *outcome, _ = step_with(env, 2, 3)
    assert outcome == [6, True, False] and picture.shape == (100, 312, 3)


def test_only_a_scenarios_combinations_are_pressed():
    pad = {"pad": {"address": megascope.Emulator(STAR_CATCHER).evaluate("&game.pad"), "type": ">u2"}}
    env = integration(pad, {}, STAR_CATCHER.read_bytes())
    env.emulator.run(40)
    assert env.step([name in ("left", "right", "up") for name in megascope.BUTTONS])[4] == {"pad": 1}


def test_the_console_runs_on_through_an_address_error():
    # MOVE.W D0, $FF0001 and then MOVE.B #9, $FF1001.
    env = integration(TWO_BYTES, {}, rom_of(0x33C0, 0xFF, 1, 0x13FC, 9, 0xFF, 0x1001))
    assert env.step(NOTHING)[4]["a"] == 9


@pytest.mark.parametrize(
    ("variables", "scenario", "words"),
    [
        ({"a": {"address": AT, "type": "u16"}}, {}, "data.json: the type of 'a'"),
        ({"a": {"address": 16, "type": "|u1"}}, {}, "data.json: 'a' is not in work RAM"),
        ({"a": 5}, {}, "data.json: 'a' must be an object"),
        (TWO_BYTES, [], "scenario.json: the file must be an object"),
        (TWO_BYTES, {"done": {"variables": {"c": {}}}}, "scenario.json: 'c' is not among"),
        (TWO_BYTES, {"done": {"variables": {"a": {"op": "same"}}}}, "use one of equal"),
        (TWO_BYTES, {"done": {"script": "lua:f"}}, "Lua script.*done="),
        (TWO_BYTES, {"reward": {"variables": {"a": {"reward": "1"}}}}, "'reward' must be a number"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(variables, scenario, words):
    with pytest.raises(megascope.FormatError, match=words):
        integration(variables, scenario)
