"""The package's own exceptions. Anything else is one of Python's, such as `FileNotFoundError`."""


class Error(Exception):
    """The base of the others."""


class FormatError(Error, ValueError):
    """A ROM, a state or another file cannot be read, or is not for this game."""


class ExpressionError(Error, ValueError):
    """An expression is wrong, whatever the game does."""


class UnreadableError(Error, LookupError):
    """An expression has no value at present, as when it follows a null pointer."""


class GameWarning(UserWarning):
    """Something may make a value mislead, such as symbols of another build."""
