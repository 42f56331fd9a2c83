import multiprocessing
import pickle

import gymnasium
import megascope
import numpy as np
import pytest
from conftest import CRAB_BEACH, STAR_CATCHER, picture_of_program, rom_of
from gymnasium.utils.env_checker import check_env

NOTHING = np.zeros(12, np.int8)
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def started():
    game = megascope.Emulator(STAR_CATCHER)
    game.run(40)
    return game


@pytest.mark.parametrize("observation", ["pixels", "ram", "actors"])
def test_gymnasiums_own_check_passes(observation):
    options = {"reward": "game.score", "done": "game.score > 500", "most_idle_frames": 9, "info": ["game.ticks"]}
    check_env(gymnasium.make("Megascope-v0", rom=STAR_CATCHER, observation=observation, **options).unwrapped)


def test_the_reward_is_the_increase_and_the_pixels_are_the_programs():
    env = megascope.Env(STAR_CATCHER, reward="game.score", done="game.score >= 60", frame_skip=4)
    env.reset()
    total, has_ended = 0, False
    while not has_ended:
        picture, reward, has_ended, is_truncated, _ = env.step(NOTHING)
        total += reward
        assert not is_truncated and env.emulator.frames < 1000
    assert total == env.emulator.evaluate("game.score") >= 60
    assert np.array_equal(picture, picture_of_program(STAR_CATCHER, env.emulator.frames))
    assert not env.emulator.is_tracking
    assert env.emulator.why("game.score").function == "touch"


def test_an_ending_that_holds_at_power_on_must_first_be_false():
    env = megascope.Env(CRAB_BEACH, done="player.health == 0", actions=["none", "start"])
    env.reset()
    assert not any(env.step(int(frame == 30))[2] for frame in range(60))
    assert env.emulator.evaluate("player.health") > 0
    env.emulator.set("player.health", 0)
    assert env.step(0)[2]


def test_each_entry_of_an_action_is_its_button(started):
    for options, action in [
        ({}, [name in ("left", "b") for name in megascope.BUTTONS]),
        ({"buttons": ["Up", "left", "b"], "players": 2}, [0, 1, 1, 1, 0, 0]),
        ({"actions": ["up", "left+b"]}, 1),
    ]:
        env = megascope.Env(started, info={"pad": "game.pad"}, **options)
        env.reset()
        assert env.step(action)[4] == {"pad": 4 | 16}


def test_actors_are_rows_with_the_player_first():
    game = megascope.Emulator(CRAB_BEACH)
    game.run(30)
    game.press("start", frames=140)
    env = megascope.Env(game, observation="actors", kinds=["GULL", "shell"], most_actors=12)
    rows = [dict(zip(megascope.ACTOR_COLUMNS, row, strict=True)) for row in env.reset()[0].tolist()]
    actors = sorted(game.actors, key=lambda actor: not actor.player)
    assert [row["present"] for row in rows] == [1] * len(actors) + [0] * (12 - len(actors))
    for row, actor in zip(rows, actors, strict=False):
        kind = 1 if actor.name == "GULL" else 2 if actor.table == "shell" else 0
        assert list(row.values())[1:] == [actor.player, kind, actor.x, actor.y, *actor.box]


def test_a_narrow_picture_is_stretched_to_the_observations_shape():
    # Mode 5 with the display on, 256 pixels wide, and a red backdrop.
    control = [it for word in (0x8004, 0x8144, 0x8C00, 0xC000, 0) for it in (0x33FC, word, 0xC0, 4)]
    env = megascope.Env(rom_of(*control, 0x33FC, 0x000E, 0xC0, 0), frame_skip=3)
    env.reset()
    picture = env.step(NOTHING)[0]
    assert env.emulator.picture.shape == (224, 256, 3) and picture.shape == (224, 320, 3)
    assert (picture == (255, 0, 0)).all()


def test_a_tracked_expression_is_right_in_every_episode(started):
    env = megascope.Env(started, done="$lag", actions=["none", "b"], observation="ram")
    for _ in range(2):
        env.reset()
        assert [env.step(action)[2] for action in (0, 0, 1)] == [False, False, True]


@pytest.mark.parametrize("threads", [1, 3])
def test_the_vector_form_equals_gymnasiums_own_loop_over_single_ones(started, threads):
    options = {"reward": "actors[0].x", "done": "actors[0].x > 80", "most_steps": 9, "info": ["game.ticks"]}
    options["most_idle_frames"] = 5
    ours = megascope.VectorEnv(started, 4, threads=threads, frame_skip=2, **options)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: megascope.Env(started, frame_skip=2, **options)] * 4)
    np.testing.assert_equal(ours.reset(seed=1), theirs.reset(seed=1))
    ours.action_space.seed(1)
    endings = np.zeros(2, int)
    for _ in range(25):
        actions = ours.action_space.sample()
        actions[0] = [name == "right" for name in megascope.BUTTONS]
        actions[1] = [name == "left" for name in megascope.BUTTONS]
        step = ours.step(actions)
        np.testing.assert_equal(step, theirs.step(actions))
        endings += np.sum(step[2:4], axis=1)
    assert endings.all()


def test_seeds_decide_the_idle_frames(started):
    envs = gymnasium.make_vec("Megascope-v0", 6, rom=started, most_idle_frames=20, info=["$frame"])
    first, again, other = (envs.reset(seed=seed)[1]["$frame"].tolist() for seed in (1, 1, 2))
    assert first == again != other and len(set(first)) > 1


def test_it_pickles_for_other_processes(started):
    for env in (megascope.Env(STAR_CATCHER, state=started.save()), megascope.Env(started)):
        assert np.array_equal(pickle.loads(pickle.dumps(env)).reset()[0], started.picture)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_vector_form_steps_in_a_forked_child(started):
    envs = megascope.VectorEnv(started, 2, threads=2)
    child = multiprocessing.get_context("fork").Process(target=envs.reset, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"reward": "scor"}, megascope.ExpressionError, "scor"),
        ({"reward": "actors[0].kind"}, ValueError, "no number"),
        ({"reward": "0xFF0010"}, ValueError, "constant"),
        ({"reward": len}, TypeError, "wrapper"),
        ({"players": 3}, megascope.GameWarning, "player 3"),
        ({"rewards": "game.score"}, TypeError, "rewards"),
        ({"info": "game.score"}, TypeError, "list"),
        ({"observation": "sound"}, ValueError, "pixels"),
        ({"actions": ["fire"]}, ValueError, "not a button"),
        ({"frame_skip": 0}, ValueError, "1 or more"),
        ({"state": b"\x1f\x8b\x08"}, megascope.FormatError, "stable-retro's states"),
    ],
)
def test_a_mistake_shows_at_once(options, error, words):
    with pytest.raises(error, match=words):
        megascope.Env(STAR_CATCHER, **options)


def test_a_bad_step_is_refused(started):
    env, choices = megascope.Env(started), megascope.Env(started, actions=["a"])
    with pytest.raises(RuntimeError, match="reset"):
        env.step(NOTHING)
    for it, action in [(env, NOTHING[1:]), (env, 3), (choices, -1), (choices, 1), (choices, [0, 0])]:
        it.reset()
        with pytest.raises(ValueError, match="action"):
            it.step(action)
    with pytest.raises(ValueError, match="discover"):
        megascope.Env(rom_of(), observation="actors")
