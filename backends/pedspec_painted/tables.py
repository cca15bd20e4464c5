"""The painter's data files."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml


@cache
def table(name: str) -> Any:
    return yaml.safe_load(files("pedspec_painted").joinpath(f"{name}.yaml").read_text(encoding="utf-8"))
