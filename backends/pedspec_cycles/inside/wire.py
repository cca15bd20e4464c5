"""Messages between pedspec and its Blender process."""

import pickle
from typing import IO, Any

import numpy as np


class _Writer(pickle.Pickler):
    """Sends arrays as bytes: the two sides may have different versions of numpy, whose pickles do not agree."""

    def persistent_id(self, value: object) -> Any:
        if isinstance(value, np.ndarray | np.generic):
            return value.dtype.str, value.shape, value.tobytes()
        return None


class _Reader(pickle.Unpickler):
    def persistent_load(self, stored: Any) -> Any:
        dtype, shape, data = stored
        return np.frombuffer(data, dtype).reshape(shape)[()]


def send(pipe: IO[bytes], message: object) -> None:
    _Writer(pipe, protocol=5).dump(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Raises EOFError when the other side has gone."""
    try:
        return _Reader(pipe).load()
    except pickle.UnpicklingError as error:
        raise EOFError from error
