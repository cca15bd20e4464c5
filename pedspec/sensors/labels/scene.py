"""All of a scene's labels, with the links from a copy to its base frame and from frame to frame of a clip."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from pedspec.model.classes import PERSON_CLASSES, VEHICLE_CLASSES
from pedspec.model.labels import FrameLabels, IgnoreRegion, Label
from pedspec.model.scene import Scene
from pedspec.model.spec import Rig
from pedspec.model.world import Actor, Pedestrian
from pedspec.sensors.labels.actors import label_actors
from pedspec.sensors.labels.likenesses import likeness_regions
from pedspec.sensors.lidar.scan import Scan
from pedspec.sensors.thresholds import view_quality
from pedspec.sensors.tracing import Tracer

_TRACKS_A_CLIP = 10_000  # more than a street has people and props
_FIRST_VEHICLE = 1000  # more than a frame has people


def label_scene(scene: Scene, rig: Rig, scans: Mapping[str, Scan], tracer: Tracer) -> FrameLabels:
    plan, rules = scene.plan, scene.rules
    regions = (each for camera in rig.cameras for each in likeness_regions(tracer, scene.world.pedestrians, camera))
    labels = FrameLabels(tuple(_objects(scene, rig, scans, tracer)), tuple(regions), classes=rules.classes)
    labels = _tracked(replace(labels, objects=tuple(_with_primary_camera(one, rig) for one in labels.objects)), scene)
    moved = (plan.clip and plan.clip.step) or (plan.change and plan.change.attribute == "age")
    return _without_faint(labels, rig.primary.name, rules.min_points) if moved and not rig.cameras else labels


def _objects(scene: Scene, rig: Rig, scans: Mapping[str, Scan], tracer: Tracer) -> Iterator[Label]:
    """Every person, and every vehicle that shows in a camera or gave `min_points` returns."""
    plan, rules = scene.plan, scene.rules
    actors: list[Actor] = [*scene.world.pedestrians, *(scene.world.vehicles if rules.vehicles else ())]
    for index, (actor, sensed) in enumerate(zip(actors, label_actors(tracer, actors, rig, scans, rules), strict=True)):
        label = replace(sensed, instance=index + 1) if rules.points else sensed
        if isinstance(actor, Pedestrian):
            placement = scene.layout.placements[index]
            yield replace(
                label,
                identity=plan.everyone[index],
                activity=placement.pose.activity,
                height_m=round(scene.figures[index].height_m, 3),
                distance_m=round(placement.distance_m, 3),
                keypoints3d=tuple(map(tuple, actor.keypoints.astype(float).round(3).tolist())),
                look=scene.figures[index].look,
                group=placement.group,
                party=placement.group_number or None,
                counterpart=plan.base.everyone[index].id if plan.base else None,
                zone=placement.zone,
            )
        elif label.box3d and (label.sightings or sum(label.lidar_points.values()) >= rules.min_points):
            distance_m = round(math.hypot(*label.box3d.center_m[:2]), 3)
            yield replace(label, number=actor.number, moving=actor.moving, distance_m=distance_m)


def _with_primary_camera(label: Label, rig: Rig) -> Label:
    qualities = {
        camera.name: view_quality(seen.visibility or 0, seen.truncation or 0, seen.area_px or 0)
        for camera in rig.cameras
        if (seen := label.sightings.get(camera.name)) and not seen.ignore
    }
    return replace(label, primary_camera=max(qualities, key=qualities.__getitem__, default=None))


def _tracked(labels: FrameLabels, scene: Scene) -> FrameLabels:
    """With tracks and velocities, if the scene is in a clip."""
    if not (motion := scene.layout.motion):
        return labels
    first = scene.plan.clip_number * _TRACKS_A_CLIP
    people = tuple(
        replace(one, track=first + number, velocity_m_s=velocity)
        for number, (one, velocity) in enumerate(zip(labels.of(*PERSON_CLASSES), motion.people_m_s, strict=True), 1)
    )
    vehicles = tuple(
        replace(
            one,
            track=first + _FIRST_VEHICLE + one.number,
            velocity_m_s=(*motion.traffic_m_s.get(one.number, (0.0, 0.0)), 0.0),
        )
        for one in labels.of(*VEHICLE_CLASSES)
        if one.number is not None
    )
    return replace(labels, objects=(*people, *vehicles), ego=motion.ego)


def _without_faint(labels: FrameLabels, lidar: str, min_points: int) -> FrameLabels:
    """Without a camera there is no sighting to mark, so someone with too few returns becomes an ignore region."""
    faint = (
        IgnoreRegion("DontCare", box3d=one.box3d)
        for one in labels.of(*PERSON_CLASSES)
        if one.lidar_points[lidar] < min_points
    )
    people = tuple(one for one in labels.of(*PERSON_CLASSES) if one.lidar_points[lidar] >= min_points)
    return replace(labels, objects=(*people, *labels.of(*VEHICLE_CLASSES)), ignored=(*labels.ignored, *faint))
