"""pedspec compiles a YAML spec into a labelled pedestrian dataset."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# The API, and the module of each name. A module is imported on first use, so that `validate` loads nothing heavy.
_API = {
    "init": "pedspec.spec.starter",
    "load_spec": "pedspec.spec.load",
    "open_dataset": "pedspec.dataset.read",
    "schema": "pedspec.spec.schema",
    "validate": "pedspec.spec.load",
    "verify": "pedspec.dataset.verify",
}

if TYPE_CHECKING:
    from pedspec.dataset.read import open_dataset as open_dataset
    from pedspec.dataset.verify import verify as verify
    from pedspec.spec.load import load_spec as load_spec
    from pedspec.spec.load import validate as validate
    from pedspec.spec.schema import schema as schema
    from pedspec.spec.starter import init as init
else:

    def __getattr__(name):
        if name not in _API:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_API[name]), name)

    def __dir__():
        return sorted([*globals(), *_API])
