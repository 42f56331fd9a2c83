"""Fixtures for pytest. A test that fails leaves each game's recording and picture, and says how to open them."""

import re
import zlib
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import gymnasium
import pytest

from .emulator import Emulator, Rom
from .env import Env
from .records import printable
from .vector_env import VectorEnv

LONGEST_NAME = 80
MOST_GAMES = 8

_OPENED = pytest.StashKey[list[Emulator]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("megascope_rom", "the ROM of the `game` fixture, from the project's root")
    group = parser.getgroup("megascope")
    group.addoption("--megascope-rom", metavar="ROM", help="the ROM of the `game` fixture")
    group.addoption(
        "--megascope-output",
        metavar="DIR",
        default="megascope-failures",
        help="where a failing test leaves its recording and picture (default: %(default)s)",
    )


@pytest.fixture
def open_game(request: pytest.FixtureRequest) -> Callable[..., Emulator]:
    """Opens a game, with the arguments of `megascope.Emulator`."""

    def opened(rom: Rom, **options: Any) -> Emulator:
        game = Emulator(rom, **options)
        request.node.stash.setdefault(_OPENED, []).append(game)
        return game

    return opened


@pytest.fixture
def game(open_game: Callable[..., Emulator], pytestconfig: pytest.Config) -> Emulator:
    """The game that `--megascope-rom` or the setting `megascope_rom` names, at power-on."""
    if given := pytestconfig.getoption("megascope_rom"):
        return open_game(pytestconfig.invocation_params.dir / given)
    if configured := pytestconfig.getini("megascope_rom"):
        return open_game(pytestconfig.rootpath / configured)
    pytest.fail("the `game` fixture has no ROM; set megascope_rom for pytest, or pass --megascope-rom", pytrace=False)


def _games_in(value: object) -> list[Emulator]:
    if isinstance(value, gymnasium.Env | gymnasium.vector.VectorEnv):
        value = value.unwrapped
    if isinstance(value, VectorEnv):
        return value.emulators
    return [value.emulator] if isinstance(value, Env) else [value] if isinstance(value, Emulator) else []


def _games_of(item: pytest.Item, call: pytest.CallInfo[None]) -> list[Emulator]:
    """Those of any fixture, and those in the failing test's own variables and attributes."""
    entries = call.excinfo.traceback if call.excinfo else ()
    own = [value for entry in entries if entry.path == item.path for value in entry.locals.values()]
    own += getattr(getattr(item, "instance", None), "__dict__", {}).values()
    values = [*item.stash.get(_OPENED, []), *getattr(item, "funcargs", {}).values(), *own]
    return list(dict.fromkeys(game for value in values for game in _games_in(value)))[:MOST_GAMES]


def _folder_name(item: pytest.Item) -> str:
    """The checksum tells apart tests of one name, in any file system."""
    words = re.findall(r"\w+", item.name, re.ASCII)
    return f"{'-'.join(words)[:LONGEST_NAME]}-{zlib.crc32(item.nodeid.encode()):08x}"


def _leave(game: Emulator, folder: Path) -> str:
    try:
        command = game.export_moment(folder)
    except (OSError, RuntimeError) as error:
        return f"The play could not be kept: {error}"
    return f"After {game.frames} frames, the picture was {folder / 'picture.png'}. This opens that moment:\n{command}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    report: pytest.TestReport = (yield).get_result()
    games = _games_of(item, call) if report.failed and report.when != "teardown" else []
    if games:
        folder = item.config.invocation_params.dir / item.config.getoption("megascope_output") / _folder_name(item)
        folders = [folder] if len(games) == 1 else [folder / str(number + 1) for number in range(len(games))]
        text = printable("\n".join(map(_leave, games, folders)))
        # A section of the failure itself is shown whatever --show-capture says, and goes into JUnit's XML.
        if add_section := getattr(report.longrepr, "addsection", None):
            add_section("megascope", text)
        else:
            report.sections.append(("megascope", text))
    item.stash[_OPENED] = [] if report.when == "teardown" else item.stash.get(_OPENED, [])
