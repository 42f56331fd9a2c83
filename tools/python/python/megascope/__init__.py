"""A Mega Drive (Genesis) emulator that knows the game's actors, for tests, notebooks and agents.

`Emulator` runs a game and answers questions about it. `Env` and `VectorEnv` are Gymnasium environments.
"""

from ._native import VERSION as __version__
from .emulator import Emulator, Recording, State
from .env import Env
from .errors import Error, ExpressionError, FormatError, GameWarning, UnreadableError
from .picture import Picture
from .records import Actor, Call, Finding, Phase, PixelAnswer, PixelPart, Row, Timing, Write
from .setup import ACTOR_COLUMNS, BUTTONS
from .vector_env import VectorEnv

__all__ = [
    "ACTOR_COLUMNS",
    "BUTTONS",
    "Actor",
    "Call",
    "Emulator",
    "Env",
    "Error",
    "ExpressionError",
    "Finding",
    "FormatError",
    "GameWarning",
    "Phase",
    "Picture",
    "PixelAnswer",
    "PixelPart",
    "Recording",
    "Row",
    "State",
    "Timing",
    "UnreadableError",
    "VectorEnv",
    "Write",
    "__version__",
]
