"""The frames of a clip, and the copies of a frame: their scenes, from a layout that they share, and their links."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import msgspec

from pedspec.backend.protocols import RayBackend
from pedspec.keys.recipe import Recipe
from pedspec.layout.arrange import arrange
from pedspec.layout.motion import Film, film, scene_at
from pedspec.layout.recast import recast
from pedspec.layout.scene import Actor, Motion, Scene
from pedspec.planner.model import FramePlan
from pedspec.sensors.labels import FrameLabels, IgnoreRegion
from pedspec.spec.model import Spec

Cast = Callable[[FramePlan], Sequence[Actor]]
_TRACKS_A_CLIP = 10_000
_FIRST_VEHICLE = 1000


def derived_scene(recipe: Recipe, frame: FramePlan, cast: Cast, rays: RayBackend) -> Scene:
    if frame.base and frame.change:
        scene = base_scene(recipe, frame.base, cast, rays)
        if frame.change.attribute != "age":
            return scene
        changed = [new != old for new, old in zip(frame.people, frame.base.people, strict=True)]
        return recast(scene, cast(frame), changed, rays)
    if frame.clip is None:
        return arrange(recipe.spec, frame, cast(frame), rays).scene
    # Two workers may both plan a clip, and get the same bytes. That is quicker than making one wait.
    address = recipe.film(frame)
    if (stored := recipe.store.get(address)) is None:
        stored = msgspec.msgpack.encode(film(recipe.spec, frame, cast(frame), rays))
        recipe.store.put(address, stored)
    return scene_at(msgspec.msgpack.decode(stored, type=Film), frame.clip.step)


def base_scene(recipe: Recipe, base: FramePlan, cast: Cast, rays: RayBackend) -> Scene:
    """It is only read here. Storing it is the base frame's own task, which may be running now."""
    stored = recipe.store.get(recipe.frame(base).scene)
    return msgspec.msgpack.decode(stored, type=Scene) if stored else derived_scene(recipe, base, cast, rays)


def linked(labels: FrameLabels, spec: Spec, frame: FramePlan, scene: Scene) -> FrameLabels:
    """With each person's counterpart in the base frame, and with tracks and velocities in a clip."""
    if frame.base:
        pairs = zip(labels.people, frame.base.people, strict=True)
        labels = replace(labels, people=tuple(replace(one, counterpart=base.id) for one, base in pairs))
    if scene.motion:
        labels = _tracked(labels, frame.clip_number * _TRACKS_A_CLIP, scene.motion)
    moved = (frame.clip and frame.clip.step) or (frame.change and frame.change.attribute == "age")
    return _without_faint(labels, spec) if moved and not spec.rig.cameras else labels


def _tracked(labels: FrameLabels, first: int, motion: Motion) -> FrameLabels:
    people = tuple(
        replace(one, track=first + seat, velocity_m_s=velocity)
        for seat, (one, velocity) in enumerate(zip(labels.people, motion.people_m_s, strict=True), 1)
    )
    vehicles = labels.vehicles and tuple(
        replace(
            one,
            track=first + _FIRST_VEHICLE + one.number,
            velocity_m_s=(*motion.traffic_m_s.get(one.number, (0.0, 0.0)), 0.0),
        )
        for one in labels.vehicles
    )
    return replace(labels, people=people, vehicles=vehicles, ego=motion.ego)


def _without_faint(labels: FrameLabels, spec: Spec) -> FrameLabels:
    """Without a camera there is no sighting to mark, so someone with too few returns becomes an ignore region."""
    points = [one.lidar_points[spec.rig.primary.name] for one in labels.people]
    counted = list(zip(labels.people, points, strict=True))
    faint = (IgnoreRegion("DontCare", box3d=one.box3d) for one, count in counted if count < spec.labels.min_points)
    people = tuple(one for one, count in counted if count >= spec.labels.min_points)
    return replace(labels, people=people, ignored=(*labels.ignored, *faint))
