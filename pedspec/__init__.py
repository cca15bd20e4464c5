"""pedspec compiles a YAML spec into a labelled pedestrian dataset."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# The API, and the module of each name. A module is imported on first use, so that `validate` loads nothing heavy.
_API = {
    "bench": "pedspec.benchmark.api",
    "cache": "pedspec.store.upkeep",
    "compile": "pedspec.compiler.compiling",
    "diff": "pedspec.compare.api",
    "doctor": "pedspec.compiler.doctor",
    "plan": "pedspec.compiler.forecast",
    "plan_benchmark": "pedspec.benchmark.forecast",
    "preview": "pedspec.compiler.preview",
    "evaluate": "pedspec.scoring.evaluate",
    "fit": "pedspec.domain.fitting",
    "frames": "pedspec.compiler.streaming",
    "gap": "pedspec.domain.comparing",
    "init": "pedspec.spec.starter",
    "load_spec": "pedspec.spec.load",
    "open_dataset": "pedspec.dataset.read",
    "schema": "pedspec.spec.schema",
    "validate": "pedspec.benchmark.validation",
    "verify": "pedspec.dataset.verify",
}

if TYPE_CHECKING:
    from pedspec.benchmark.api import bench as bench
    from pedspec.benchmark.forecast import plan_benchmark as plan_benchmark
    from pedspec.benchmark.validation import validate as validate
    from pedspec.compare.api import diff as diff
    from pedspec.compiler.compiling import compile as compile
    from pedspec.compiler.doctor import doctor as doctor
    from pedspec.compiler.forecast import plan as plan
    from pedspec.compiler.preview import preview as preview
    from pedspec.compiler.streaming import frames as frames
    from pedspec.dataset.read import open_dataset as open_dataset
    from pedspec.dataset.verify import verify as verify
    from pedspec.domain.comparing import gap as gap
    from pedspec.domain.fitting import fit as fit
    from pedspec.scoring.evaluate import evaluate as evaluate
    from pedspec.spec.load import load_spec as load_spec
    from pedspec.spec.schema import schema as schema
    from pedspec.spec.starter import init as init
    from pedspec.store.upkeep import cache as cache
else:

    def __getattr__(name):
        if name in _API:
            return getattr(import_module(_API[name]), name)
        if name == "torch":
            return import_module("pedspec.torch")
        if entry := import_module("pedspec.backend.extensions").extensions("api").get(name):
            return entry.load()
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted([*globals(), *_API])
