"""Scenarios that plainly cannot work with the rig. Closer calls are left to the layout, which has the real bodies."""

import math

from pedspec.model.lens import angle_at
from pedspec.model.location import Location
from pedspec.model.spec import Camera, Lidar, Quotas, Rig
from pedspec.spec.conform import Settings
from pedspec.spec.diagnostics import Problems
from pedspec.spec.layers import PRESETS

SHORTEST_M = {"very_young": 0.9, "young": 1.3, "adult": 1.5, "old": 1.45}
PERSON_WIDTH_M = 0.5


def check_fit(scenario: Settings, quotas: Quotas, rig: Rig, root: Settings, problems: Problems) -> None:
    """One sensor that can label the scenario's people is enough. Where none can, the first one's faults are told."""
    people = scenario["pedestrians"][1]
    if people == 0 or scenario["empty"] == 1:
        return
    faults = [Problems() for _ in rig.labelling]
    area_m2 = sum(_check_sensor(scenario, quotas, *pair, root) for pair in zip(rig.labelling, faults, strict=True))
    for fault in faults[0] if all(faults) else ():
        problems.add(fault.where, fault.message, fault.hint)
    if people > (room := max(1, int(area_m2 / PERSON_WIDTH_M**2))):
        near_m, far_m = scenario["distance"]
        problems.add(
            _own(scenario, "pedestrians"),
            f"{people} pedestrians do not fit in view from {near_m:g} to {far_m:g} m: {room} would fill the ground",
            "Lower `pedestrians`, or widen `distance`.",
        )


def _check_sensor(
    scenario: Settings, quotas: Quotas, sensor: Camera | Lidar, problems: Problems, root: Settings
) -> float:
    """Returns the area of the ground that it has in view."""
    labels = root["labels"]
    near_m, far_m = scenario["distance"]
    offset_m = math.hypot(*sensor.mount.position_m[:2])
    nearest_m, farthest_m = max(near_m - offset_m, 0.1), max(far_m + offset_m, 0.1)
    age = min((age for age, share in quotas["age"].items() if share), key=SHORTEST_M.__getitem__)
    height_m = SHORTEST_M[age]
    who = f"the shortest {age} pedestrian ({height_m:g} m) in {scenario['name']}"
    # A preset is not the user's to edit, and its distances suit the default rig.
    where = root.where("rig") if _in_preset(scenario.where("distance")) else scenario.where("distance")

    if isinstance(sensor, Camera):
        view_rad = 2 * angle_at(sensor.lens, sensor.distortion, sensor.size_px[0] / 2 / sensor.focal_px[0])
        above_px = sensor.center_px[1] + 0.5
        up_deg, down_deg = (
            math.degrees(angle_at(sensor.lens, sensor.distortion, rows / sensor.focal_px[1]))
            for rows in (above_px, sensor.size_px[1] - above_px)
        )
        lowest_deg, highest_deg = -down_deg - sensor.mount.pitch_deg, up_deg - sensor.mount.pitch_deg
        height_px = min(sensor.focal_px[1] * height_m / nearest_m, sensor.size_px[1])
        if height_px < labels["min_height_px"]:
            problems.add(
                labels.where("min_height_px") if labels.node.get("min_height_px") else where,
                f"{who} is at most {math.floor(height_px)} pixels tall, even at {near_m:g} m",
                f"Lower labels.min_height_px from {labels['min_height_px']}, let `distance` start nearer, "
                f"or give camera {sensor.name} a larger `size` or a smaller `fov`.",
            )
        level = sensor.mount.roll_deg == 0 and not sensor.distorted
    else:
        view_rad, level = math.tau, sensor.mount.roll_deg == sensor.mount.pitch_deg == 0
        lowest_deg, highest_deg = sensor.elevations_deg[0], sensor.elevations_deg[-1]
        if nearest_m > sensor.range_m[1]:
            message = f"everyone in {scenario['name']} is beyond the {sensor.range_m[1]:g} m of LiDAR {sensor.name}"
            problems.add(where, message, "Let `distance` start nearer, or raise the LiDAR's `range`.")

    rises_m = (-sensor.mount.position_m[2], height_m - sensor.mount.position_m[2])
    angles_deg = [math.degrees(math.atan2(rise, run)) for rise in rises_m for run in (nearest_m, farthest_m)]
    if level and (max(angles_deg) < lowest_deg or min(angles_deg) > highest_deg):
        side = "below" if max(angles_deg) < lowest_deg else "above"
        message = f"{who} is {side} the view of {sensor.name} at every `distance` from {near_m:g} to {far_m:g} m"
        hint = "Widen `distance`, or change the sensor's `position` or `rotation`. A positive `pitch` tips it down."
        problems.add(where, message, hint)

    return view_rad / 2 * ((farthest_m + PERSON_WIDTH_M / 2) ** 2 - max(nearest_m - PERSON_WIDTH_M / 2, 0) ** 2)


def _own(scenario: Settings, key: str) -> Location:
    return scenario.node.where if _in_preset(scenario.where(key)) else scenario.where(key)


def _in_preset(where: Location) -> bool:
    return where.source.folder.is_relative_to(PRESETS)
