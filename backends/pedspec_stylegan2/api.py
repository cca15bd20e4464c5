"""`pedspec.textures`: a function for each subcommand, imported on first use."""

import pkgutil
from typing import TYPE_CHECKING

_API = {
    "check": "pedspec_stylegan2.gates.check:check_folder",
    "fit": "pedspec_stylegan2.fitting:fit",
    "metrics": "pedspec_stylegan2.metrics.run:metrics",
    "sample": "pedspec_stylegan2.sample.run:sample",
    "train": "pedspec_stylegan2.training.run:train",
}

if TYPE_CHECKING:
    from pedspec_stylegan2.fitting import fit as fit
    from pedspec_stylegan2.gates.check import check_folder
    from pedspec_stylegan2.metrics.run import metrics as metrics
    from pedspec_stylegan2.sample.run import sample as sample
    from pedspec_stylegan2.training.run import train as train

    check = check_folder
else:

    def __getattr__(name):
        if name not in _API:
            raise AttributeError(f"pedspec.textures has no attribute {name!r}")
        return pkgutil.resolve_name(_API[name])

    def __dir__():
        return sorted(_API)
