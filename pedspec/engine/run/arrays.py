"""Handing large arrays from workers to the driver as temporary files.

All of a pool's results share one pipe, which is read 64 kB at a time. It would limit how many workers can stream.
"""

import shutil
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from pedspec.model.arrays import Array

_LEAST_BYTES = 1 << 17


class ArrayFiles:
    """A pickler's reducer for arrays. Unpickling reads each file and removes it."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.gettempdir(), f"pedspec-{uuid.uuid4().hex}")

    def __call__(self, array: Array) -> Any:
        if array.nbytes >= _LEAST_BYTES and not array.dtype.hasobject:
            with suppress(OSError):  # where the disk is full, the pipe still works
                self._folder.mkdir(mode=0o700, exist_ok=True)
                array.tofile(path := self._folder / uuid.uuid4().hex)
                return _read, (str(path), array.dtype, array.shape)
        return array.__reduce__()

    def clear(self) -> None:
        """Remove what ended workers have left."""
        shutil.rmtree(self._folder, ignore_errors=True)


def _read(path: str, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Array:
    array = np.fromfile(path, dtype).reshape(shape)
    Path(path).unlink()
    return array
