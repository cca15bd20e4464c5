"""The tables in `data/`."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml


@cache
def table(name: str) -> Any:
    """The contents of `data/<name>.yaml`. They are shared, so callers leave them as they are."""
    return yaml.load(files("pedspec.world").joinpath("data", f"{name}.yaml").read_bytes(), yaml.CSafeLoader)
