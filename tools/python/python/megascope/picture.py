"""A NumPy array that a notebook shows as a picture."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native


class Picture(np.ndarray[tuple[int, ...], np.dtype[np.uint8]]):
    """Rows of pixels, each with its red, green and blue. A part that is sliced out is a picture too."""

    if TYPE_CHECKING:
        # NumPy's stubs would say that a slice is a plain array.
        def __getitem__(self, key: Any, /) -> Any: ...

    def to_png(self) -> bytes:
        """The bytes of a PNG file."""
        if not self._is_picture():
            raise ValueError(f"an array of {self.dtype} with the shape {self.shape} is not a picture")
        return _native.encode_png(self.shape[1], self.tobytes())

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a PNG file."""
        if Path(path).suffix.lower() != ".png":
            raise ValueError(f"{path}: a picture is saved as PNG; end the name in .png")
        Path(path).write_bytes(self.to_png())

    def _is_picture(self) -> bool:
        return self.ndim == 3 and self.shape[2] == 3 and self.size > 0 and self.dtype == np.uint8

    def _repr_png_(self) -> bytes | None:
        return self.to_png() if self._is_picture() else None

    def __array_wrap__(self, array: NDArray[Any], context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from a picture is a plain array or a number."""
        return array[()] if array.ndim == 0 else array.view(np.ndarray)
