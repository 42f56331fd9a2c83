"""Many copies of a game as one Gymnasium environment, which steps them on threads."""

import os
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import _native
from .emulator import Emulator, Rom, count_of
from .env import METADATA, SEEDS
from .setup import EnvOptions, Setup

MOST_ENVS = 4096


class VectorEnv(gymnasium.vector.VectorEnv[NDArray[Any], Any, NDArray[Any]]):
    """`num_envs` copies of an `Env` with the same arguments, on `threads` threads or one for each core.

    An episode that has ended starts again at the next step. The values in `info` are floats, and one that is
    no number is NaN.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        rom: Rom | Emulator,
        num_envs: int,
        *,
        threads: int | None = None,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: Unpack[EnvOptions],
    ) -> None:
        """`max_episode_steps` is how `gymnasium.make_vec` spells `most_steps`."""
        if count_of("num_envs", num_envs, 1) > MOST_ENVS:
            raise ValueError(f"num_envs is {num_envs}; give at most {MOST_ENVS}")
        threads = (os.cpu_count() or 1) if threads is None else count_of("threads", threads, 1)
        options.setdefault("most_steps", max_episode_steps)
        self._setup = setup = Setup(rom, render_mode, **options)
        self.emulators = [setup.game.fork() for _ in range(num_envs)]
        """The games that it plays, to ask questions of."""
        games = [game._native for game in self.emulators]
        self._native = _native.Batch(games, setup.start._native, setup.json, min(threads, num_envs))
        self.num_envs = num_envs
        # Gymnasium's masks say which environments have each value, and all of ours do.
        self._masks = {f"_{name}": np.broadcast_to(True, num_envs) for name in setup.info_names}
        self.single_observation_space = setup.observation_space
        self.single_action_space = setup.action_space
        self.observation_space = batch_space(setup.observation_space, num_envs)
        self.action_space = batch_space(setup.action_space, num_envs)
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": setup.steps_per_second}

    def _info(self, values: NDArray[np.float64]) -> dict[str, Any]:
        info = dict(zip(self._setup.info_names, values, strict=True))
        return info | self._masks

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        if options and "reset_mask" in options:
            raise ValueError("reset_mask is not taken, since an episode that has ended starts again by itself")
        super().reset(seed=seed)
        self.emulators[0]._warn()
        observations = self._setup.empty_observation(self.num_envs)
        *_, values = self._native.reset(seed and seed % SEEDS, observations)
        return observations, self._info(values)

    def step(self, actions: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        observations = self._setup.empty_observation(self.num_envs)
        rewards, terminated, truncated, values = self._native.step(
            self._setup.buttons_down_in(actions, 1), observations
        )
        return observations, rewards, terminated, truncated, self._info(values)

    def render(self) -> Any:
        return tuple(game.picture for game in self.emulators) if self.render_mode else None
