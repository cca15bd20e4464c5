"""How plainly labelled people show at night, through glare, wet glass, blur and noise.

    python -m benchmarks.visibility [--frames N] [KEY=VALUE ...]

Each frame is photographed with and without its people. A person's contrast is the mean difference, in grey levels, over
the quarter of their visible box that differs most.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.scenes import scenes_of
from pedspec.backend.protocols import Setup
from pedspec.model.scene import Scene
from pedspec.model.spec import Camera, Rig
from pedspec.sensors.camera.photograph import photograph
from pedspec.sensors.labels.scene import label_scene
from pedspec.sensors.tracing import Tracer
from pedspec_raster.renderer import Renderer

NIGHTS = ("rig=bdd100k", "every_scenario={time: night, weather: {clear: 50%, rain: 50%}}")


def contrasts(scene: Scene, tracer: Tracer, rig: Rig, camera: Camera, renderer: Renderer) -> list[float]:
    image, gain = photograph(scene, rig, camera, renderer)(None)
    nobody = replace(scene, world=replace(scene.world, pedestrians=()))
    without = photograph(nobody, rig, camera, renderer)(gain).image
    difference = cv2.absdiff(*(cv2.GaussianBlur(each, (0, 0), 1) for each in (image, without))).max(axis=2)
    found = []
    for label in label_scene(scene, rig, {}, tracer).objects:
        left, top, right, bottom = map(round, label.sightings[camera.name].box)
        inside = np.sort(difference[top:bottom, left:right], axis=None)
        found.append(float(inside[len(inside) * 3 // 4 :].mean()))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=12)
    parser.add_argument("overrides", nargs="*")
    arguments = parser.parse_args()
    spec, scenes = scenes_of(arguments.frames, [*NIGHTS, *arguments.overrides])
    renderer, dashcam = Renderer(Setup({}, Path())), spec.rig.cameras[0]
    clean = replace(dashcam, windscreen=0, shutter_ms=0, bloom=0, noise=0, veil=0)
    found = [[contrasts(*each, spec.rig, camera, renderer) for each in scenes] for camera in (dashcam, clean)]
    levels, clean_levels = map(np.concatenate, found)
    print(f"{len(levels)} people; the least, the 5th percentile and the median of their")
    for name, values in (("contrast", levels), ("share of a clean camera's", levels / clean_levels)):
        print(f"  {name}:", np.quantile(values, [0, 0.05, 0.5]).round(2))


if __name__ == "__main__":
    main()
