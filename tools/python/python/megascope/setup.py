"""From an environment's arguments to its game, its spaces and the native code's set-up."""

import json
import pathlib
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import retro
from .emulator import WORK_RAM_BYTES, ConsoleOptions, Emulator, Path, Recording, Rom, State, button_names, count_of
from .errors import FormatError
from .rules import Json, Rules

BUTTONS = ("b", "a", "mode", "start", "up", "down", "left", "right", "c", "y", "x", "z")
"""The entries of an action, in stable-retro's order."""
ACTOR_COLUMNS = ("present", "player", "kind", "x", "y", "left", "top", "width", "height")
"""The columns of the observation `actors`."""

LARGEST_NUMBER = 1 << 24
MOST_PLAYERS = 8
MOST_ACTORS = 2048
MOST_FRAMES_IN_A_STEP = 36_000
RENDER_MODES = ["rgb_array"]


class EnvOptions(ConsoleOptions, total=False):
    """The keyword arguments of an environment, as `Env` describes them."""

    reward: str | None
    done: str | None
    info: Mapping[str, str] | Sequence[str]
    observation: Literal["pixels", "ram", "actors"]
    kinds: Sequence[str]
    most_actors: int
    actions: Sequence[str] | None
    buttons: Sequence[str] | None
    players: int
    state: State | bytes | Path | None
    recording: Recording | Path | None
    frame_skip: int
    most_steps: int | None
    most_idle_frames: int
    data: Path | None
    scenario: Path | None


def _within(name: str, count: int, least: int, most: int) -> int:
    if count_of(name, count, least) > most:
        raise ValueError(f"{name} is {count}; give at most {most}")
    return int(count)


def _texts(name: str, texts: Sequence[str]) -> list[str]:
    if isinstance(texts, str):
        raise TypeError(f"{name} takes a list; write [{texts!r}]")
    return list(texts)


def _buttons_in(texts: Sequence[str]) -> list[str]:
    names = button_names(texts)
    if unknown := [name for name in names if name not in BUTTONS]:
        raise ValueError(f"{unknown[0]!r} is not a button; use {', '.join(BUTTONS)}")
    return list(dict.fromkeys(names))


def _with_integration(rom: Rom, options: EnvOptions) -> tuple[Rom, EnvOptions]:
    """A folder of stable-retro's holds a ROM, or its checksum until that is imported, and its two files."""
    folder = None if isinstance(rom, bytes | bytearray | memoryview) else pathlib.Path(rom)
    if folder is None or not any((folder / name).is_file() for name in ("rom.md", "rom.sha")):
        return rom, options
    files: EnvOptions = {}
    if (folder / "data.json").is_file():
        files["data"] = folder / "data.json"
    if (folder / "scenario.json").is_file():
        files["scenario"] = folder / "scenario.json"
    return folder / "rom.md", files | options


def _rules(options: EnvOptions) -> Rules:
    rules = Rules()
    reward, done = options.get("reward"), options.get("done")
    for name, text in [("reward", reward), ("done", done)]:
        if not isinstance(text, str | None):
            raise TypeError(f"{name} takes an expression as text; for a function of your own, use a Gymnasium wrapper")
    if reward is not None and re.fullmatch(r"\s*0x[0-9a-f]+\s*", reward, re.IGNORECASE):
        raise ValueError(f"the reward {reward} is a constant; to read that address, write *(u16*){reward.strip()}")
    data, scenario = options.get("data"), options.get("scenario")
    if scenario is not None and data is None:
        data = pathlib.Path(scenario).with_name("data.json")
    if data is not None:
        retro.read_data(pathlib.Path(data), rules)
    if scenario is not None:
        retro.read_scenario(pathlib.Path(scenario), rules, with_reward=reward is None, with_ending=done is None)
    if reward is not None:
        rules.reward_increase_of(reward)
    if done is not None:
        rules.end_on(done)
    if options.get("actions") is not None or options.get("buttons") is not None:
        rules.button_groups = None
    return rules


def _go_to_start(game: Emulator, options: EnvOptions) -> None:
    state, recording = options.get("state"), options.get("recording")
    if state is not None and recording is not None:
        raise ValueError("state and recording both say where to start; leave one of them out")
    if recording is not None:
        game.play(recording)
    elif state is not None:
        try:
            game.restore(state)
        except FormatError as error:
            if "not a Megascope save state" in str(error):
                cure = (
                    "stable-retro's states are another emulator's, so play to that point and give recording= or state="
                )
                raise FormatError(f"{str(error).partition(';')[0]}; {cure}") from None
            raise


class Setup:
    """What `Env` and `VectorEnv` share."""

    def __init__(self, rom: Rom | Emulator, render_mode: str | None, **options: Unpack[EnvOptions]) -> None:
        if unknown := sorted(options.keys() - EnvOptions.__optional_keys__):
            raise TypeError(f"an environment has no argument {unknown[0]!r}; help(megascope.Env) lists them")
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode is {render_mode!r}; use 'rgb_array' or None")
        console: dict[str, Any] = {key: it for key, it in options.items() if key in ConsoleOptions.__optional_keys__}
        if not isinstance(rom, Emulator):
            rom, options = _with_integration(rom, options)
            # stable-retro's console runs on through address errors, and its own Airstriker needs that.
            console.setdefault("tolerant", bool(options.get("data") or options.get("scenario")))
            self.game = Emulator(rom, **console)
        elif console:
            raise ValueError(f"this emulator is open already; give {next(iter(console))} to Emulator instead")
        else:
            self.game = rom.fork()
        _go_to_start(self.game, options)
        self.start = self.game.save()

        rules = _rules(options)
        asked = options.get("info", ())
        named = asked if isinstance(asked, Mapping) else {text: text for text in _texts("info", asked)}
        info = rules.variables | {name: rules.expanded(text) for name, text in named.items()}
        self.info_names = list(info)
        observation, self.observation_space = self._observation(options, rules)
        players = _within("players", options.get("players", 1), 1, MOST_PLAYERS)
        self._choose_actions(options, players)
        # This warns if no device carries that player.
        self.game.press("start", player=players)
        self.game.press(player=players)
        most_steps = options.get("most_steps")
        self.json = json.dumps(
            {
                "rules": rules.as_json(self.buttons),
                "observation": observation,
                "info": list(info.values()),
                "buttons": self.buttons,
                "players": players,
                "frame_skip": _within("frame_skip", options.get("frame_skip", 1), 1, MOST_FRAMES_IN_A_STEP),
                "most_steps": None if most_steps is None else count_of("most_steps", most_steps, 1),
                "most_idle_frames": _within(
                    "most_idle_frames", options.get("most_idle_frames", 0), 0, MOST_FRAMES_IN_A_STEP
                ),
                "draws": render_mode is not None or options.get("observation", "pixels") == "pixels",
                "awaits_play": self.start.frames == 0,
            }
        )
        self.steps_per_second = self.game.frames_per_second / options.get("frame_skip", 1)

    def _observation(self, options: EnvOptions, rules: Rules) -> tuple[Json | str, spaces.Box]:
        kind = options.get("observation", "pixels")
        if kind == "ram":
            return "ram", spaces.Box(0, 255, (WORK_RAM_BYTES,), np.uint8)
        if kind == "actors":
            if not self.game._native.knows_actors():
                raise ValueError("no actors are known in this game; give profile= one that `megascope discover` wrote")
            rows = _within("most_actors", options.get("most_actors", 32), 1, MOST_ACTORS)
            box = spaces.Box(-LARGEST_NUMBER, LARGEST_NUMBER, (rows, len(ACTOR_COLUMNS)), np.float32)
            return {"actors": {"kinds": _texts("kinds", options.get("kinds", ()))}}, box
        if kind != "pixels":
            raise ValueError(f"observation is {kind!r}; use 'pixels', 'ram' or 'actors'")
        height, width, _ = self.game.picture.shape
        left, top, columns, lines = rules.crop
        if left >= width or top >= height:
            raise ValueError(f"the scenario's crop lies outside the picture of {width}x{height}; correct it")
        crop = [left, top, min(columns or width, width - left), min(lines or height, height - top)]
        return {"pixels": {"size": [width, height], "crop": crop}}, spaces.Box(0, 255, (crop[3], crop[2], 3), np.uint8)

    def _choose_actions(self, options: EnvOptions, players: int) -> None:
        actions, buttons = options.get("actions"), options.get("buttons")
        self.buttons = list(BUTTONS) if buttons is None else _buttons_in(_texts("buttons", buttons))
        if not self.buttons or actions is not None and (not actions or buttons is not None or players > 1):
            raise ValueError("give either some buttons, or some actions for one player")
        self._actions: NDArray[np.bool_] | None = None
        self.action_space: Space[Any] = spaces.MultiBinary(len(self.buttons) * players)
        if actions is not None:
            pressed = [_buttons_in([action]) for action in _texts("actions", actions)]
            self._actions = np.array([[button in names for button in BUTTONS] for names in pressed])
            self.action_space = spaces.Discrete(len(actions))

    def empty_observation(self, *batch: int) -> NDArray[Any]:
        return np.empty(batch + self.observation_space.shape, self.observation_space.dtype)

    def buttons_down_in(self, action: Any, dimensions: int = 0) -> NDArray[np.bool_]:
        """For one action, or with one dimension for a batch."""
        if self._actions is None:
            return np.asarray(action, np.bool_)
        numbers = np.asarray(action)
        if numbers.ndim != dimensions:
            wanted = "a number for each environment" if dimensions else "one number"
            raise ValueError(f"the action has the shape {numbers.shape}; give {wanted}")
        if numbers.dtype.kind not in "iu" or numbers.min() < 0 or numbers.max() >= len(self._actions):
            raise ValueError(f"the action is {action!r}; give a whole number from 0 to {len(self._actions) - 1}")
        return np.asarray(self._actions[numbers])
