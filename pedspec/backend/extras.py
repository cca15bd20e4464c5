"""Telling a user how to install what is missing.

pedspec is on no package index, where its name may be anybody's. So a message names the packages that an extra holds.
"""

import re
import shlex
from collections.abc import Sequence
from importlib import metadata
from importlib.util import find_spec

FULL_INSTALL = "For the full install, install pedspec again from the same source, without --no-deps."


def is_light_install() -> bool:
    return find_spec("torch") is None


def install_hint(extra: str | None, modules: Sequence[str], distribution: str = "pedspec") -> str:
    """What to do about absent modules, which are a distribution's own dependencies or those of one of its extras."""
    if extra is None and distribution == "pedspec":
        return FULL_INSTALL
    marker = re.compile(rf"""extra == ['"]{re.escape(extra or "")}['"]""")
    packages = [line.partition(";")[0].strip() for line in metadata.requires(distribution) or () if marker.search(line)]
    return f"Run: pip install {shlex.join(packages)}" if packages else f"Install what provides {', '.join(modules)}."
