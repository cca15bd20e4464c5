"""nuScenes' own names for things and for scenes."""

from importlib.resources import files

import yaml

WORDS = yaml.safe_load(files("pedspec.formats.nuscenes").joinpath("vocabulary.yaml").read_bytes())


def scene_names(role: str) -> list[str]:
    """Those of nuScenes' own train, val or test set."""
    spans = [span.split("-") for span in WORDS["scenes"][role].split()]
    return [f"scene-{number:04}" for span in spans for number in range(int(span[0]), int(span[-1]) + 1)]
