"""The tables in `data/`."""

from importlib.resources import files
from typing import TypeVar

import msgspec

T = TypeVar("T")


def read_table(name: str, shape: type[T]) -> T:
    """`data/<name>.yaml`, checked against the type that describes it."""
    return msgspec.yaml.decode(files(__package__).joinpath("data", f"{name}.yaml").read_bytes(), type=shape)
