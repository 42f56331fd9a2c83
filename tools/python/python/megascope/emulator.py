"""A console with a game in it."""

import json
import operator
import warnings
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from typing import Any, Literal, NoReturn, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, records
from .errors import GameWarning, UnreadableError
from .picture import Picture

Path: TypeAlias = str | PathLike[str]
Rom: TypeAlias = Path | bytes | bytearray | memoryview
Memory: TypeAlias = Literal["bus", "vram", "cram", "vsram", "z80"]

WORK_RAM_START = 0xFF0000
WORK_RAM_BYTES = 0x10000
# Python sees Ctrl-C only between two calls of the native code.
FRAMES_IN_A_CALL = 600


class ConsoleOptions(TypedDict, total=False):
    """The keyword arguments of `Emulator`."""

    region: str | None
    port1: str | None
    port2: str | None
    pad: Literal[3, 6] | None
    tmss: bool
    tolerant: bool
    ram_seed: int | None
    symbols: Path | None
    profile: Path | None
    source: Path | None
    patch: Path | Literal[False] | None
    lock_on: Path | None
    battery_save: Path | bytes | None


class State:
    """A moment of a play, for any emulator with the same ROM. It pickles as its bytes, which `restore` takes too."""

    def __init__(self, native: _native.State) -> None:
        self._native = native

    @property
    def frames(self) -> int:
        """How many had run."""
        return self._native.frames()

    def write(self, path: Path) -> None:
        """Writes a file that `--load-state` and the window open."""
        self._native.write(path)

    def __bytes__(self) -> bytes:
        return self._native.to_bytes()

    def __reduce__(self) -> tuple[type[bytes], tuple[bytes]]:
        return bytes, (bytes(self),)

    def __deepcopy__(self, memo: object) -> "State":
        return self

    def __repr__(self) -> str:
        return f"<megascope.State after {self.frames} frames>"


class Recording:
    """All that was done in a play: buttons, resets, cheats and changes of memory."""

    def __init__(self, native: _native.Recording) -> None:
        self._native = native

    @property
    def frames(self) -> int:
        """How many it takes to play."""
        return self._native.frames()

    def write(self, path: Path) -> None:
        """Writes a file that `--input` and tests play."""
        self._native.write(path)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a recording cannot be pickled; write it to a file, and pass that")

    def __deepcopy__(self, memo: object) -> "Recording":
        return self

    def __repr__(self) -> str:
        return f"<megascope.Recording of {self.frames} frames>"


def count_of(name: str, count: int, least: int = 0) -> int:
    """Refuses what is no whole number, or is too small."""
    if operator.index(count) < least:
        raise ValueError(f"{name} is {count}; give {least} or more")
    return operator.index(count)


def button_names(buttons: Iterable[str]) -> list[str]:
    """Of texts such as `right+a`."""
    texts = list(buttons)
    if not all(isinstance(text, str) for text in texts):
        raise TypeError(f'buttons are texts such as "a" or "right+a", and not {texts}')
    names = (name.strip().lower() for text in texts for name in text.split("+"))
    return [name for name in names if name not in ("", "none")]


def _expression_of(given: records.Value) -> str:
    if isinstance(given, str):
        return given
    return np.format_float_positional(given, trim="0") if isinstance(given, float | np.floating) else hex(given)


def _in_parts(frames: int) -> Iterator[int]:
    for left in range(count_of("frames", frames), 0, -FRAMES_IN_A_CALL):
        yield min(left, FRAMES_IN_A_CALL)


class Emulator:
    """A console with a game in it. The same ROM and presses give the same results on every machine.

    It runs without the debugger's tracking until a question needs that, such as `timing` or `why`. The first
    such question replays the play so far. Any thread may use it, and it lets go of the GIL while it works.
    """

    def __init__(
        self,
        rom: Rom,
        *,
        region: str | None = None,
        port1: str | None = None,
        port2: str | None = None,
        pad: Literal[3, 6] | None = None,
        tmss: bool = False,
        tolerant: bool = False,
        ram_seed: int | None = None,
        symbols: Path | None = None,
        profile: Path | None = None,
        source: Path | None = None,
        patch: Path | Literal[False] | None = None,
        lock_on: Path | None = None,
        battery_save: Path | bytes | None = None,
        sample_rate: int | None = None,
    ) -> None:
        """Opens a ROM, an ELF, a zip or an SGDK project's folder, or the bytes of such a file.

        The options are the command line's. `patch=False` leaves out a patch that lies beside the ROM.
        `battery_save` is only read. With a `sample_rate` in hertz, it makes sound for `take_sound`.
        """
        if pad not in (None, 3, 6):
            raise ValueError(f"pad is {pad!r}; give 3 or 6")
        if sample_rate is not None and not 1_000 <= sample_rate <= 768_000:
            raise ValueError(f"sample_rate is {sample_rate}; give it from 1000 to 768000")
        if patch is not False and isinstance(patch, bool):
            raise TypeError("patch takes a file, or False; one that lies beside the ROM is used anyway")
        choices: dict[str, object] = {
            "region": region,
            "ports": [port1, port2],
            "six_buttons": None if pad is None else pad == 6,
            "tmss": tmss,
            "tolerant": tolerant,
            "ram_seed": ram_seed,
            "symbols": symbols,
            "profile": profile,
            "source": source,
            "patch": patch or None,
            "no_patch": patch is False,
            "lock_on": lock_on,
        }
        self._open(bytes(rom) if isinstance(rom, bytes | bytearray | memoryview) else rom, choices, sample_rate)
        if isinstance(battery_save, bytes):
            self._native.load_battery_save(battery_save)
        elif battery_save is not None:
            self._native.read_battery_save(battery_save)
        self._warn()

    def _open(self, rom: Path | bytes, choices: dict[str, object], sample_rate: int | None) -> None:
        if isinstance(rom, bytes):
            self._native = _native.Emulator.from_bytes(rom, choices)
        else:
            self._native = _native.Emulator.open(rom, choices)
        self._native.set_sample_rate(sample_rate)
        self._opened_with = (rom, choices)
        self._sample_rate = sample_rate

    def __getstate__(self) -> tuple[Any, ...]:
        """Unpickling opens the game's files again."""
        return (*self._opened_with, self._sample_rate, bytes(self.save()))

    def __setstate__(self, pickled: tuple[Any, ...]) -> None:
        *arguments, state = pickled
        self._open(*arguments)
        self._native.restore(self._native.state_from_bytes(state))
        self._native.take_warnings()

    def _warn(self) -> None:
        for warning in self._native.take_warnings():
            warnings.warn(records.printable(warning), GameWarning, stacklevel=3)

    def __repr__(self) -> str:
        return f"<megascope.Emulator after {self.frames} frames>"

    def _repr_png_(self) -> bytes:
        return self.picture.to_png()

    def press(self, *buttons: str, player: int = 1, frames: int | None = None) -> None:
        """Holds these buttons, such as `"right", "a"` or `"right+a"`, and no others, until the next call.

        With `frames`, it runs that many and then lets go.
        """
        parts = None if frames is None else list(_in_parts(frames))
        self._native.press(player, button_names(buttons))
        self._warn()
        if parts is not None:
            try:
                for part in parts:
                    self._native.run(part)
            finally:
                self._native.press(player, [])

    def move_mouse(self, right: int, down: int, *, player: int = 1) -> None:
        """Moves a player's mouse by so much in each frame, until the next call."""
        self._native.move_mouse(player, right, down)
        self._warn()

    def aim(self, pixel: tuple[int, int] | None, *, player: int = 1) -> None:
        """Points a player's gun at a pixel's x and y, or with None away from the screen."""
        self._native.aim(player, pixel)
        self._warn()

    def press_reset(self) -> None:
        """Presses the console's reset button."""
        self._native.press_reset()

    def run(self, frames: int = 1) -> None:
        """Runs this many frames."""
        for part in _in_parts(frames):
            self._native.run(part)

    def run_until(self, condition: str | Callable[[], object], frames: int = 3600) -> int:
        """Runs until an expression or a function is true at a frame's end, and returns how many frames that took.

        It raises `TimeoutError` if that does not come within `frames`.
        """
        first = self.frames
        is_met, fault = False, None
        if callable(condition):
            for _ in range(count_of("frames", frames)):
                self._native.run(1)
                if is_met := bool(condition()):
                    break
        else:
            for part in _in_parts(frames):
                try:
                    if is_met := self._native.run_until(condition, part):
                        break
                    fault = None
                except UnreadableError as error:
                    fault = error
        self._warn()
        if not is_met:
            name = getattr(condition, "__name__", condition)
            raise TimeoutError(f"`{name}` did not become true in {frames} frames from frame {first}") from fault
        return self.frames - first

    @property
    def frames(self) -> int:
        """How many have run since power-on."""
        return self._native.frames()

    @property
    def frames_per_second(self) -> float:
        """How many the console runs in a second."""
        return self._native.frames_per_second()

    @property
    def crash(self) -> str | None:
        """Why the 68000 has stopped for good, if it has. Of a game's own crash screen, `findings` tells."""
        return self._native.crash()

    @property
    def is_tracking(self) -> bool:
        """Whether the debugger's tracking is on, which makes running slower."""
        return self._native.is_tracking()

    def evaluate(self, expression: str) -> Any:
        """The value of a C expression such as `actors[3].x`: an int, a float, or a str for a name or a struct."""
        value = self._native.evaluate(expression)
        self._warn()
        return value

    def set(self, target: str | int, value: records.Value) -> None:
        """Gives a variable, a field or the byte at an address a number, or the value of an expression."""
        self._native.set(_expression_of(target), _expression_of(value))

    def read(self, address: int, length: int, memory: Memory = "bus") -> NDArray[np.uint8]:
        """A copy of some bytes. `.view(">u2")` makes words of them."""
        return self._native.read(memory, count_of("address", address), count_of("length", length))

    def write(self, address: int, data: bytes | bytearray | ArrayLike, memory: Memory = "bus") -> None:
        """Changes RAM. It takes bytes, numbers from 0 to 255, or an array, whose items are stored high byte first."""
        if isinstance(data, np.ndarray | np.generic):
            if data.dtype.kind not in "iu" or data.itemsize > 4:
                raise TypeError(f"the array holds {data.dtype}; convert it to integers of 8, 16 or 32 bits")
            stored = np.asarray(data, data.dtype.newbyteorder(">")).tobytes()
        else:
            stored = bytes(map(operator.index, np.ravel(memoryview(data) if isinstance(data, bytes) else data)))
        self._native.write(memory, count_of("address", address), stored)

    @property
    def ram(self) -> NDArray[np.uint8]:
        """A read-only copy of work RAM, whose index 0 is the address 0xFF0000. `write` changes it."""
        ram = self.read(WORK_RAM_START, WORK_RAM_BYTES)
        ram.flags.writeable = False
        return ram

    @property
    def battery_save(self) -> bytes | None:
        """What the cartridge keeps with the power off, as an `.srm` file holds it."""
        return self._native.battery_save()

    def set_cheats(self, *codes: str) -> None:
        """Switches these Game Genie and Action Replay codes on, and all others off."""
        self._native.set_cheats(list(codes))

    @property
    def picture(self) -> Picture:
        """The last frame's picture, usually of the shape (224, 320, 3)."""
        return self._native.picture().view(Picture)

    def take_sound(self) -> NDArray[np.int16]:
        """The samples made since the last call, with a column for the left and one for the right."""
        if self._sample_rate is None:
            raise RuntimeError("this emulator makes no sound; open it with sample_rate=48000")
        return self._native.take_sound()

    def save(self) -> State:
        """The present, with its picture and the input that led to it."""
        return State(self._native.save())

    def restore(self, state: State | bytes | Path) -> None:
        """Goes to a state, to its bytes, or to its file. What is held stays held."""
        if isinstance(state, State):
            native = state._native
        elif isinstance(state, bytes):
            native = self._native.state_from_bytes(state)
        else:
            native = self._native.read_state(state)
        self._native.restore(native)
        self._warn()

    def fork(self) -> "Emulator":
        """A second emulator at the same moment, which goes its own way."""
        fork = object.__new__(type(self))
        vars(fork).update(vars(self), _native=self._native.fork())
        return fork

    def __copy__(self) -> "Emulator":
        return self.fork()

    def __deepcopy__(self, memo: object) -> "Emulator":
        return self.fork()

    @property
    def recording(self) -> Recording:
        """The play so far."""
        return Recording(self._native.recording())

    def play(self, recording: Recording | Path, frames: int | None = None) -> None:
        """Goes to a recording's start, and plays it to its end or for so many frames. Running on plays the rest,
        until you press something.
        """
        native = recording._native if isinstance(recording, Recording) else self._native.read_recording(recording)
        count = native.frames() if frames is None else count_of("frames", frames)
        self._native.play(native)
        self._warn()
        self.run(count)

    def export_moment(self, folder: Path) -> str:
        """Writes the recording and the picture into a folder, and returns the command that opens the present."""
        return self._native.export_moment(folder)

    @property
    def actors(self) -> list[records.Actor]:
        """The live things in the game. There are none in a game without symbols or a profile."""
        return [records.actor_from(fields) for fields in json.loads(self._native.actors())]

    @property
    def scene(self) -> str | None:
        """The scene's name, if the game is known to have one."""
        return self._native.scene()

    @property
    def table_names(self) -> list[str]:
        """The names that `table` takes."""
        return self._native.table_names()

    def table(self, name: str) -> list[records.Row]:
        """The live rows of an array or a list in the game's RAM."""
        table = json.loads(self._native.table(name))
        if table["problem"]:
            warnings.warn(records.printable(f"{name}: {table['problem']}"), GameWarning, stacklevel=2)
        return [records.Row(**fields) for fields in table["rows"]]

    @property
    def timing(self) -> records.Timing:
        """Of the last frame."""
        return records.Timing(**json.loads(self._native.timing()))

    @property
    def phases(self) -> list[records.Phase]:
        """The parts of the last frame, whose cycles add up to it."""
        return [records.phase_from(fields) for fields in json.loads(self._native.phases())]

    def why(self, expression: str | int, *, changed: bool = False) -> records.Write | None:
        """The last write to a variable, or with `changed` the last that stored another value. None if there is none."""
        return records.write_from(json.loads(self._native.why(_expression_of(expression), changed)))

    def why_pixel(self, x: int, y: int) -> records.PixelAnswer:
        """The writes behind a pixel of the last picture."""
        return records.pixel_answer_from(json.loads(self._native.why_pixel(count_of("x", x), count_of("y", y))))

    @property
    def log(self) -> list[str]:
        """The lines that the game has sent to its KDebug log, up to the first 5,000."""
        return self._native.log()

    def findings(self) -> list[records.Finding]:
        """What `megascope check` finds in the play so far, the worst first."""
        return [records.finding_from(fields) for fields in json.loads(self._native.findings())]
