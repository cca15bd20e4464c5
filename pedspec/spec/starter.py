"""Writing a first spec."""

import os
from pathlib import Path
from string import Template

from pedspec.backend.paths import user_path, write_text
from pedspec.errors import PedspecError
from pedspec.spec.layers import DEFAULT_SCENARIO, PRESETS, preset_path, presets
from pedspec.words import listing


def init(scenario: str = DEFAULT_SCENARIO, output: str | os.PathLike[str] | None = None) -> Path:
    """Write a commented spec that uses a scenario preset, to `output` or to `<scenario>.yaml`, and return its path."""
    if (preset := preset_path("scenario", scenario)) is None:
        raise PedspecError(f"there is no scenario {scenario!r}. Use {listing(presets('scenario'))}.")
    path = user_path(output or preset.name)
    if path.is_dir():
        path /= preset.name
    template = Template((PRESETS / "starter.yaml.in").read_text(encoding="utf-8"))
    text = template.substitute(scenario=preset.stem, scenarios=", ".join(presets("scenario")))
    try:
        write_text(path, text, "x")
    except FileExistsError:
        raise PedspecError(f"{path} exists already. Choose another file with -o.") from None
    return path
