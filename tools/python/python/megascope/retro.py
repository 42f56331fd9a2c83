"""Reads the `data.json` and `scenario.json` of stable-retro's integrations as rules."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from .errors import FormatError
from .rules import Json, Rules

T = TypeVar("T")

LARGEST_FILE = 4 << 20
DEEPEST_NODES = 16
OPERATIONS = (
    "equal",
    "negative-equal",
    "not-equal",
    "less-than",
    "greater-than",
    "less-or-equal",
    "greater-or-equal",
    "nonzero",
    "zero",
    "positive",
    "negative",
    "sign",
)
# What a scenario allows unless it has `actions`. Without Start, an agent cannot pause the game.
USUAL_BUTTON_GROUPS = [
    [[], ["up"], ["down"]],
    [[], ["left"], ["right"]],
    [[], *(list(buttons) for buttons in ("a", "b", "c", "x", "y", "z", "ab", "bc", "ax", "by", "cz", "xy", "yz"))],
]
# A byte order, a way of coding numbers, and a count of bytes.
_TYPE = re.compile(r"(><|<>|>=|<=|[<>=|])([uidn])([1-8])")


class _Mistake(Exception):
    """What is wrong within a file, and its cure."""


@contextmanager
def _reading(path: Path) -> Iterator[Json]:
    try:
        with path.open("rb") as file:
            contents = file.read(LARGEST_FILE + 1)
        if len(contents) > LARGEST_FILE:
            raise _Mistake(f"it is larger than the limit of {LARGEST_FILE >> 20} MiB")
        try:
            parsed = json.loads(contents)
        except (ValueError, RecursionError) as cause:
            raise _Mistake(f"this is not JSON ({cause}); correct it, or save it as UTF-8") from None
        yield _checked(parsed, dict, "the file")
    except _Mistake as mistake:
        raise FormatError(f"{path}: {mistake}") from None


def _checked(value: Any, kind: type[T], name: str) -> T:
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, kind):
        wanted = {dict: "an object", list: "a list", int: "a whole number", str: "a text"}[kind]
        raise _Mistake(f"{name} must be {wanted}")
    return value


def _object(parent: Json, key: str) -> Json:
    return _checked(parent.get(key, {}), dict, repr(key))


def _number(parent: Json, key: str) -> float:
    number = parent.get(key, 0)
    if not isinstance(number, int | float) or not abs(number) < 1e300:
        raise _Mistake(f"{key!r} must be a number")
    return float(number)


def _choice(parent: Json, key: str, choices: tuple[str, ...]) -> str | None:
    if parent.get(key) is None:
        return None
    chosen = _checked(parent[key], str, repr(key)).strip().lower()
    if chosen not in choices:
        raise _Mistake(f"{chosen!r} is not a known {key!r}; use one of {', '.join(choices)}")
    return chosen


def _offsets_from_lowest(order: str, length: int) -> list[int]:
    """The first sign orders the two halves, and the second the bytes within each. `=` is little-endian."""
    low_first = list(range(length))
    first, second = low_first[: length // 2], low_first[length // 2 :]
    mixed = {"><": second + first, ">=": second + first, "<>": first[::-1] + second[::-1]}
    return mixed.get(order, low_first[::-1] if order == ">" else low_first)


def _expression(name: str, variable: Json) -> str:
    address = _checked(variable.get("address"), int, f"the address of {name!r}")
    parts = _TYPE.fullmatch(_checked(variable.get("type"), str, f"the type of {name!r}").strip().lower())
    if not parts:
        raise _Mistake(f"the type of {name!r} is not known; write one such as '>u2' or '|i1'")
    order, coding, length = parts[1], parts[2], int(parts[3])
    if not 0xFF0000 <= address <= 0x1000000 - length:
        raise _Mistake(f"{name!r} is not in work RAM; give an address from {0xFF0000} to {0xFFFFFF}")
    terms = []
    for place, offset in enumerate(_offsets_from_lowest(order, length)):
        at = f"0x{address + offset:X}"
        byte = f"(*(s8*){at})" if coding == "i" and place == length - 1 else f"(*(u8*){at})"
        digit = f"({byte} & 15) % 10"
        value, base = {"n": (digit, 10), "d": (f"({digit} + ({byte} >> 4) % 10 * 10)", 100)}.get(coding, (byte, 256))
        terms.append(f"{value} * {base**place}")
    total = f"({' + '.join(terms)})"
    if "mask" not in variable:
        return total
    return f"({total} & {_checked(variable['mask'], int, f'the mask of {name!r}') % (1 << 63)})"


def read_data(path: Path, rules: Rules) -> None:
    """Adds the file's variables."""
    with _reading(path) as data:
        if "info" not in data:
            raise _Mistake("it has no 'info', which lists the variables; name a data.json")
        variables = _object(data, "info")
        rules.variables |= {name: _expression(name, _object(variables, name)) for name in variables}


def _measures(parent: Json, rules: Rules, usual: str) -> Iterator[tuple[Json, Json]]:
    variables = _object(parent, "variables")
    for name in variables:
        if name not in rules.variables:
            raise _Mistake(f"{name!r} is not among the variables of data.json; add it there")
        entry = _object(variables, name)
        is_increase = (_choice(entry, "measurement", ("absolute", "delta")) or usual) == "delta"
        operation = _choice(entry, "op", OPERATIONS)
        yield (
            entry,
            rules.measure(rules.variables[name], is_increase, operation, math.trunc(_number(entry, "reference"))),
        )


def _ending(done: Json, rules: Rules, depth: int = 0) -> Json:
    if depth > DEEPEST_NODES:
        raise _Mistake(f"its nodes nest deeper than the limit of {DEEPEST_NODES}")
    nodes = _object(done, "nodes")
    parts = [{"positive": measure} for _, measure in _measures(done, rules, "absolute")]
    parts += [_ending(_object(nodes, name), rules, depth + 1) for name in nodes]
    return {_choice(done, "condition", ("any", "all")) or "any": parts}


def _without_script(part: Json, argument: str) -> Json:
    if "script" in part:
        raise _Mistake(f"its {argument!r} is a Lua script, which cannot be run; give {argument}= an expression")
    return part


def _button_groups(groups: Any) -> list[list[list[str]]]:
    def names(combination: Any) -> list[str]:
        return [_checked(it, str, "a button").strip().lower() for it in _checked(combination, list, "an action")]

    return [[names(it) for it in _checked(group, list, "an action")] for group in _checked(groups, list, "'actions'")]


def read_scenario(path: Path, rules: Rules, *, with_reward: bool, with_ending: bool) -> None:
    """Of several players' rewards, it takes the first."""
    with _reading(path) as scenario:
        if not scenario.keys() & {"reward", "rewards", "done", "actions", "crop"} and scenario:
            raise _Mistake("it has neither 'reward' nor 'done'; name a scenario.json")
        if with_reward:
            of_players = _checked(scenario.get("rewards", []), list, "'rewards'") or [_object(scenario, "reward")]
            reward = _without_script(_checked(of_players[0], dict, "a reward"), "reward")
            rules.rewards = [
                {"measure": measure, "gain": _number(entry, "reward"), "loss": _number(entry, "penalty")}
                for entry, measure in _measures(reward, rules, "delta")
            ]
            # Time only ever increases, so stable-retro never applies its penalty.
            rules.reward_per_frame = _number(_object(reward, "time"), "reward")
        if with_ending:
            rules.ending = _ending(_without_script(_object(scenario, "done"), "done"), rules)
        rules.button_groups = _button_groups(scenario.get("actions", [])) or USUAL_BUTTON_GROUPS
        crop = _checked(scenario.get("crop", [0] * 4), list, "'crop'")
        if len(crop) != 4 or any(_checked(number, int, "each of 'crop'") < 0 for number in crop):
            raise _Mistake("'crop' must be a left, a top, a width and a height")
        rules.crop = tuple(crop)
