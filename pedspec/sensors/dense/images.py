"""Depth and semantic images, from the same rays and triangles as the labels."""

from collections.abc import Sequence
from importlib.resources import files

import numpy as np
import yaml

from pedspec.model.arrays import Ints
from pedspec.model.classes import NAMES, RIDES
from pedspec.model.geometry import optical_from_vehicle
from pedspec.model.labels import DEPTH_STEPS_A_METRE, SEMANTIC_CLASSES
from pedspec.model.materials import MATERIALS
from pedspec.model.mesh import Mesh
from pedspec.model.scene import Scene
from pedspec.model.spec import Camera
from pedspec.model.world import Pedestrian
from pedspec.sensors.occlusion import NOBODY
from pedspec.sensors.timing import traced_through_shutter
from pedspec.sensors.tracing import Tracer
from pedspec.sensors.views import camera_view
from pedspec.world.tables import table

_TABLE = yaml.safe_load(files(__package__).joinpath("classes.yaml").read_bytes())
_WHEELED_CLASS = _TABLE["groups"]["others"]["class"]
_GROUP_OF_KIND = {
    "ground": "ground",
    **dict.fromkeys(table("props")["plots"], "plots"),
    **dict.fromkeys(table("vehicles"), "vehicles"),
    **{kind: name for name, group in _TABLE["groups"].items() for kind in group.get("kinds", ())},
}
_CLASS_OF_MATERIAL = {
    name: np.array(
        [
            SEMANTIC_CLASSES.index(group.get("materials", {}).get(material.name, group["class"]))
            for material in MATERIALS
        ],
        np.uint8,
    )
    for name, group in _TABLE["groups"].items()
}


def dense_of(scene: Scene, tracer: Tracer, camera: Camera) -> dict[str, Ints]:
    tracer, world = traced_through_shutter(tracer, scene.world, camera)
    return dense_images(tracer, world.pedestrians, camera)


def dense_images(tracer: Tracer, people: Sequence[Pedestrian], camera: Camera) -> dict[str, Ints]:
    """(height, width) `depth`, uint16 and 0 where there is none, and `semantic`, uint8."""
    view = camera_view(camera)
    distance_m, triangles = tracer.street_target.cast(view.origin, view.table)
    distance_m = distance_m.copy()
    by_triangle = np.concatenate([triangle_classes(piece) for piece in tracer.street])
    classes = by_triangle.take(triangles, mode="clip")
    classes[np.isinf(distance_m)] = SEMANTIC_CLASSES.index("sky")
    occlusion = tracer.occlusion(people, view)
    for index, silhouette, shown, owner in occlusion.surfaces():
        distance_m[silhouette.rays[shown]] = silhouette.distance_m[shown]
        person = people[index]
        name = _WHEELED_CLASS if owner == NOBODY else NAMES[person.category].semantic
        classes[silhouette.rays[shown]] = SEMANTIC_CLASSES.index(name)
        if person.ride_triangles:
            bike = shown & (silhouette.triangles >= len(person.mesh.triangles) - person.ride_triangles)
            classes[silhouette.rays[bike]] = SEMANTIC_CLASSES.index(NAMES[RIDES[person.category]].semantic)
    if camera.lens == "pinhole":  # a fisheye sees beside and behind itself, where depth along its axis means nothing
        distance_m *= view.table @ optical_from_vehicle(camera)[2, :3].astype(np.float32)
    steps = np.rint(distance_m * DEPTH_STEPS_A_METRE)
    images = {"depth": np.where(steps < 2**16, steps, 0).astype(np.uint16), "semantic": classes}
    return {name: np.ascontiguousarray(image.reshape(camera.size_px).T * view.lit) for name, image in images.items()}


def triangle_classes(piece: Mesh) -> Ints:
    classes, start = np.zeros(len(piece.positions), np.uint8), 0
    for kind, count in piece.parts:
        rows = slice(start, start := start + count)
        classes[rows] = _CLASS_OF_MATERIAL[_GROUP_OF_KIND.get(kind, "others")][piece.materials[rows]]
    return classes[piece.triangles[:, 0]]
