"""What an emulator tells of a game. Whatever is not known is None."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Value: TypeAlias = int | float | str
Fields: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Actor:
    """A live thing in the game."""

    table: str
    index: int
    name: str
    """Its kind, such as `CRAB`, or failing that its row's name."""
    player: bool
    x: float | None
    """In the game's own units."""
    y: float | None
    x_address: int | None
    y_address: int | None
    box: tuple[float, ...] | None
    """Left, top, width and height on the screen."""
    sprites: tuple[int, ...] | None
    """The numbers of the hardware sprites that draw it."""


class Row(dict[str, Value]):
    """A table's entry: each number or text under its path, such as `x`, `box.left` or `items[2]`."""

    def __init__(self, index: int, address: int | None, fields: Iterable[tuple[str, Value]]) -> None:
        super().__init__(fields)
        self.index = index
        self.address = address


@dataclass(frozen=True)
class Timing:
    """How a frame's time went, in the 68000's cycles."""

    cycles: int
    busy_cycles: int
    idle_cycles: int
    lag: bool
    dma_bytes: int


@dataclass(frozen=True)
class Phase:
    """A call, an interrupt or another part of a frame."""

    name: str
    start_line: int
    end_line: int
    cycles: int
    """With its children, and without the interrupts that it suffered."""
    continued: bool
    unfinished: bool
    children: list["Phase"]


@dataclass(frozen=True)
class Call:
    """A function, and how far it had got."""

    function: str
    pc: int
    file: str | None
    line: int | None


@dataclass(frozen=True)
class Write:
    """The write that gave something its value. Print it for the whole explanation."""

    frame: int
    scanline: int
    by: Literal["cpu", "interrupt", "z80", "dma", "debugger"]
    cpu: Literal["m68000", "z80"]
    pc: int
    function: str | None
    file: str | None
    line: int | None
    old: Value
    new: Value | None
    stack: list[Call] = field(repr=False)
    """Innermost first."""
    explanation: str = field(repr=False)

    def __str__(self) -> str:
        return printable(self.explanation)


@dataclass(frozen=True)
class PixelPart:
    """Some bytes behind a pixel, and the last write to them."""

    what: str
    location: str
    write: Write | None


@dataclass(frozen=True)
class PixelAnswer:
    """What made a pixel. Print it for the whole explanation."""

    sprite: int | None
    tile: int | None
    palette_entry: int
    parts: list[PixelPart] = field(repr=False)
    explanation: str = field(repr=False)

    def __str__(self) -> str:
        return printable(self.explanation)


@dataclass(frozen=True)
class Finding:
    """A rule of `megascope check` that the game broke, and where it first did."""

    rule: str
    severity: Literal["error", "warning", "note"]
    message: str
    count: int
    frame: int
    function: str | None
    file: str | None
    line: int | None
    stack: list[Call] = field(repr=False)


def printable(text: str) -> str:
    """A game's names may hold control characters, which a terminal would obey."""
    return "".join(it if it.isprintable() or it == "\n" else ascii(it)[1:-1] for it in text)


def actor_from(fields: Fields) -> Actor:
    frozen: Fields = {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
    return Actor(**frozen)


def phase_from(fields: Fields) -> Phase:
    return Phase(**{**fields, "children": [phase_from(child) for child in fields["children"]]})


def _with_calls(fields: Fields) -> Fields:
    return {**fields, "stack": [Call(**call) for call in fields["stack"]]}


def write_from(fields: Fields | None) -> Write | None:
    return None if fields is None else Write(**_with_calls(fields))


def pixel_answer_from(fields: Fields) -> PixelAnswer:
    parts = [PixelPart(part["what"], part["location"], write_from(part["write"])) for part in fields["parts"]]
    return PixelAnswer(**{**fields, "parts": parts})


def finding_from(fields: Fields) -> Finding:
    return Finding(**_with_calls(fields))
