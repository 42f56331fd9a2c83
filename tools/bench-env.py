"""Compares the Gymnasium environment with stable-retro's on that package's own game, Airstriker.

Run it where both packages are installed. It plays the same buttons on both and compares the rewards, and then
times steps with pixels, in alternating rounds.
"""

import importlib
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import gymnasium
import megascope
import numpy as np
from numpy.typing import NDArray

GAME = "Airstriker-Genesis-v0"
ROUNDS = 9
STEPS = 4000
PLAYS = 10
LONGEST_PLAY = 12_000
# They lead from power-on past the logos, and through the menu.
OPENING_PRESSES = {420: "start", 500: "b"}
FRAMES_BEFORE_PLAY = 600

retro: Any = importlib.import_module("stable_retro")
Env = gymnasium.Env[Any, Any]


def random_play(seed: int, steps: int) -> NDArray[np.int8]:
    """It steers for some frames at a time, and fires five times a second."""
    random = np.random.default_rng(seed)
    actions = np.zeros((steps, len(megascope.BUTTONS)), np.int8)
    for first in range(0, steps, 20):
        direction = megascope.BUTTONS.index(random.choice(["left", "right"]))
        actions[first : first + random.integers(21), direction] = 1
    actions[np.arange(steps) % 12 < 4, megascope.BUTTONS.index("b")] = 1
    return actions


def opening() -> NDArray[np.int8]:
    actions = np.zeros((FRAMES_BEFORE_PLAY, len(megascope.BUTTONS)), np.int8)
    for frame, button in OPENING_PRESSES.items():
        actions[frame : frame + 5, megascope.BUTTONS.index(button)] = 1
    return actions


def rewards_of(env: Env, actions: NDArray[np.int8]) -> list[float]:
    rewards = []
    for action in actions:
        _, reward, has_ended, _, _ = env.step(action)
        rewards.append(float(reward))
        if has_ended:
            break
    return rewards


def compare_rewards(folder: Path) -> None:
    for seed in range(PLAYS):
        actions = np.concatenate([opening(), random_play(seed, LONGEST_PLAY)])
        theirs = retro.make(GAME, retro.State.NONE, use_restricted_actions=retro.Actions.ALL, render_mode=None)
        theirs.reset()
        expected = rewards_of(theirs, actions)
        theirs.close()
        ours = megascope.Env(folder, buttons=megascope.BUTTONS)
        ours.reset()
        # The same RAM shows that stable-retro is so far after opening the game and resetting.
        ours.emulator.run(3)
        found = rewards_of(ours, actions)
        assert sum(expected) > 0, "the play never got into the game"
        pairs = enumerate(zip(expected, found, strict=False))
        first = next((step for step, (theirs, ours) in pairs if theirs != ours), "none")
        print(f"play {seed}: {len(expected)} and {len(found)} steps, rewards of {sum(expected):.0f} and", end=" ")
        print(f"{sum(found):.0f}, first different step: {first}")


def play(env: Env, actions: NDArray[np.int8]) -> int:
    env.reset()
    for action in actions:
        if env.step(action)[2]:
            env.reset()
    return len(actions)


def play_together(env: megascope.VectorEnv, actions: NDArray[np.int8]) -> int:
    env.reset()
    batches = actions[np.arange(len(actions) * 2 // env.num_envs)[:, None] + np.arange(env.num_envs) * 7 % 40 - 40]
    for batch in batches:
        env.step(batch)
    return len(batches) * env.num_envs


def steps_per_second(work: Callable[[], int]) -> float:
    started = time.perf_counter()
    return work() / (time.perf_counter() - started)


def compare_speed(folder: Path) -> None:
    game = megascope.Env(folder, buttons=megascope.BUTTONS)
    game.reset()
    rewards_of(game, opening())
    start = game.emulator.save()
    actions = random_play(0, STEPS)
    theirs = retro.make(GAME, render_mode=None)
    pair = [megascope.Env(folder, state=start) for _ in range(2)]
    vectors = {count: megascope.VectorEnv(folder, count, threads=2, state=start) for count in (2, 8)}
    with ThreadPoolExecutor(2) as pool:
        ways: dict[str, Callable[[], int]] = {
            "stable-retro": lambda: play(theirs, actions),
            "Env": lambda: play(pair[0], actions),
            "two Envs on two threads": lambda: sum(pool.map(play, pair, [actions] * 2)),
            "VectorEnv of 2 on two threads": lambda: play_together(vectors[2], actions),
            "VectorEnv of 8 on two threads": lambda: play_together(vectors[8], actions),
        }
        rounds = [{name: steps_per_second(way) for name, way in ways.items()} for _ in range(ROUNDS)]
    for name in list(ways)[1:]:
        base = "stable-retro" if name == "Env" else "Env"
        ratios = [speeds[name] / speeds[base] for speeds in rounds]
        speed = statistics.median(speeds[name] for speeds in rounds)
        print(f"{name}: {speed:.0f} steps a second, {statistics.median(ratios):.2f} times {base}", end=" ")
        print(f"({min(ratios):.2f} to {max(ratios):.2f})")


def main() -> None:
    folder = Path(retro.data.get_romfile_path(GAME)).parent
    compare_rewards(folder)
    compare_speed(folder)


if __name__ == "__main__":
    main()
