"""Make the pictures of docs/gallery.md: every scenario and condition, raster on the left and Cycles on the right.

python tools/gallery.py [--width 620] [--output docs/gallery]
"""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import yaml

from pedspec.backend import registry
from pedspec.backend.cache import cache_root
from pedspec.backend.codecs import encode_image
from pedspec.backend.protocols import CameraBackend, Setup
from pedspec.backend.still import still, take_picture
from pedspec.model.arrays import Image
from pedspec.model.spec import IMAGING_KEYS
from pedspec.sensors.camera.imaging import Settings
from pedspec.spec.layers import presets
from pedspec.spec.load import load_spec
from pedspec.streams import stream

RENDERERS = ("raster", "cycles")
GAP_PX = 4
JPEG_QUALITY = 78
PLAIN = {key: getattr(Settings, key) for key in IMAGING_KEYS}  # so that rows differ by their captions alone

Scenario = dict[str, object]


def sheets() -> dict[str, dict[str, Scenario]]:
    """By file, each row's caption and scenario. The conditions share one street and its people."""
    able = registry.find("camera", "cycles").capabilities

    def under(time: str, weather: str) -> tuple[str, Scenario]:
        street = {"use": "crosswalk", "pedestrians": 7, "distance": [6, 25]}
        return f"{time}, {weather}", street | {"time": time, "weather": weather}

    daylight = {"time": "day", "weather": "clear", "empty": "0%"}
    return {
        "scenarios": {name: {"use": name, **daylight} for name in presets("scenario")},
        "times": dict(under(time, "clear") for time in able["time"]),
        "weather-day": dict(under("day", weather) for weather in able["weather"] if weather != "clear"),
        "weather-night": dict(under("night", weather) for weather in able["weather"] if weather != "clear"),
    }


def row(caption: str, scenario: Scenario, renderers: Sequence[CameraBackend], width_px: int, seed: int) -> Image:
    camera = {"size": [width_px, round(0.4 * width_px)], "fov": 70, "position": [0, 0, 1.65], **PLAIN}
    settings = {"splits": {"train": {"frames": 1}}, "scenarios": [scenario], "rig": {"cameras": {"front": camera}}}
    with TemporaryDirectory() as folder:
        path = Path(folder, "gallery.yaml")
        path.write_text(yaml.safe_dump({"pedspec": 1, "seed": seed, "labels": {"min_height_px": 4}, **settings}))
        spec = load_spec(path)
    world, lighting = still(spec, 0)
    pictures = [take_picture(each, world, lighting, spec.rig.cameras[0], stream(seed)) for each in renderers]
    return np.hstack([captioned(each, f"{caption}: {name}") for each, name in zip(pictures, RENDERERS, strict=True)])


def captioned(picture: Image, caption: str) -> Image:
    framed = np.pad(picture, ((20, GAP_PX), (GAP_PX, GAP_PX), (0, 0)), constant_values=255)
    cv2.putText(framed, caption, (GAP_PX, 14), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (30, 30, 30), 1, cv2.LINE_AA)
    return framed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs" / "gallery")
    parser.add_argument("--width", type=int, default=620, help="of each picture, in pixels")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--only", choices=sheets(), action="append", help="make this sheet alone")
    arguments = parser.parse_args()
    cache = cache_root()
    renderers = [
        registry.create(registry.find("camera", name), Setup({}, registry.folder(cache, name), arguments.threads))
        for name in RENDERERS
    ]
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, rows in sheets().items():
        if not arguments.only or name in arguments.only:
            sheet = np.vstack([row(*each, renderers, arguments.width, arguments.seed) for each in rows.items()])
            path = arguments.output / f"{name}.jpg"
            path.write_bytes(encode_image(sheet, ".jpg", cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
            print(f"{path}: {path.stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    main()
