"""What one of the rig's LiDARs records of a scene."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.geometry import transform
from pedspec.model.scene import Scene
from pedspec.model.spec import Lidar, Rig
from pedspec.model.world import Pedestrian
from pedspec.sensors.lidar.point_labels import point_labels
from pedspec.sensors.lidar.scan import Scan, scan
from pedspec.sensors.lidar.turning import Turn
from pedspec.sensors.occlusion import NOBODY
from pedspec.sensors.tracing import Tracer
from pedspec.streams import stream
from pedspec.world.weather.conditions import draw_weather

_ROW = 1 << 20  # cells, more than any street is wide


def scan_scene(scene: Scene, rig: Rig, lidar: Lidar, tracer: Tracer) -> Scan:
    plan = scene.plan
    # The stream that `draw_lighting` draws the cameras' weather from.
    weather = draw_weather(
        plan.time, plan.weather, stream(*scene.clip_key, "light").spawn(1)[0], plan.scenario.distance_m[1]
    )
    # Where this sensor decides the quotas, chance must not leave a labelled person without points.
    keep = max(scene.rules.min_points, 1) if lidar == rig.primary else 0

    def heights_m(points_m: Floats) -> Floats:
        """The ground is asked once for each square metre, since leaves return by the thousand."""
        x, y, z = transform(scene.world.world_from_vehicle, points_m).T
        cells, rows = np.unique((np.rint(x) * _ROW + np.rint(y) + _ROW // 2).astype(np.int64), return_inverse=True)
        places_m = np.stack(np.divmod(cells, _ROW), axis=1) - np.array([0, _ROW / 2])
        return z - scene.layout.street.ground.height_m(places_m)[rows] if len(z) else z

    def at_once(tracer: Tracer, people: Sequence[Pedestrian]) -> Scan:
        return scan(tracer, people, lidar, stream(*scene.key, "lidar", lidar.name), keep, weather, heights_m)

    people, timed = scene.world.pedestrians, lidar.is_timed(bool(plan.clip))
    found = Turn(lidar).scan(scene.world, tracer, at_once) if timed else at_once(tracer, people)
    counts = np.bincount(found.owners[found.owners != NOBODY], minlength=len(people))[len(plan.scripted) :]
    if timed and not scene.layout.time_s and (counts < keep).any():  # they were placed by the beams of one instant
        found = at_once(tracer, people)
        found = replace(found, times_s=np.zeros(len(found.points), np.float32))
    return replace(found, labels=point_labels(scene, found.owners, found.triangles)) if scene.rules.points else found
