"""A game as a Gymnasium environment."""

from typing import Any

import gymnasium
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import _native
from .emulator import Emulator, Rom
from .picture import Picture
from .setup import RENDER_MODES, EnvOptions, Setup

SEEDS = 1 << 64
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 60}


class Env(gymnasium.Env[NDArray[Any], Any], gymnasium.utils.EzPickle):
    """A game as a Gymnasium environment.

    `rom` is what `Emulator` opens, an emulator to fork, or a folder of stable-retro's. It takes the console's
    options as `Emulator` does, and these:

    reward: An expression. The reward is its increase.
    done: A condition that ends the episode.
    info: Expressions whose values each step reports, as a list or by name.
    observation: `pixels`, `ram` or `actors`.
    kinds, most_actors: For `actors`, the names that its column `kind` numbers from 1, and its number of rows.
    buttons: Those that an action has an entry for. Without it they are `BUTTONS`.
    actions: Combinations such as `["none", "left", "right+a"]`. An action is then a number.
    players: How many players' buttons an action holds.
    state, recording: Where an episode starts: at a state, or at a recording's end. Otherwise it is power-on.
    frame_skip: How many frames a step runs.
    most_steps: An episode is truncated after so many.
    most_idle_frames: A reset runs a random number of frames up to this, so that episodes differ.
    data, scenario: stable-retro's `data.json` and `scenario.json`.
    """

    metadata = METADATA

    def __init__(self, rom: Rom | Emulator, *, render_mode: str | None = None, **options: Unpack[EnvOptions]) -> None:
        gymnasium.utils.EzPickle.__init__(self, rom, render_mode=render_mode, **options)
        self._setup = setup = Setup(rom, render_mode, **options)
        self._native = _native.Single(setup.game._native, setup.start._native, setup.json)
        self.emulator = setup.game
        """The game that it plays, to ask questions of."""
        self.observation_space = setup.observation_space
        self.action_space = setup.action_space
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": setup.steps_per_second}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """Goes to the start. The seed decides only the idle frames."""
        super().reset(seed=seed)
        self.emulator._warn()
        observation = self._setup.empty_observation()
        *_, values = self._native.reset(seed and seed % SEEDS, observation)
        return observation, dict(zip(self._setup.info_names, values, strict=True))

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        """Holds the action's buttons for `frame_skip` frames."""
        observation = self._setup.empty_observation()
        reward, terminated, truncated, values = self._native.step(self._setup.buttons_down_in(action), observation)
        return observation, reward, terminated, truncated, dict(zip(self._setup.info_names, values, strict=True))

    def render(self) -> Any:
        """The picture at its own size, if there is a `render_mode`."""
        picture: Picture | None = self.emulator.picture if self.render_mode else None
        return picture


gymnasium.register("Megascope-v0", entry_point="megascope:Env", vector_entry_point="megascope:VectorEnv")
