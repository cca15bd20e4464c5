"""The ground that the rig covers: its car, and whatever carries the sensors that are not on the car."""

from collections.abc import Sequence

from pedspec.model.spec import Rig, Vec3
from pedspec.model.street import HEADROOM_M, Footprint

# It covers a car whose origin is anywhere from its rear axle to its windscreen.
CAR = Footprint((0.5, 0.0), (6.0, 2.0), 0.0)
CLEARANCE_M = 0.25  # between a sensor and any surface
TALLEST_VEHICLE_M = 5.0  # traffic and people pass under a sensor that is higher


def exposed_sensors(rig: Rig) -> tuple[Vec3, ...]:
    """The positions that the car's footprint does not keep clear. Only these change a street."""
    positions = {sensor.mount.position_m for sensors in (rig.cameras, rig.lidars) for sensor in sensors}
    return tuple(sorted(one for one in positions if not _over_car(one) or one[2] > HEADROOM_M - CLEARANCE_M))


def rig_footprints(sensors: Sequence[Vec3]) -> tuple[Footprint, ...]:
    """The car comes first. A sensor in line with it is on a trailer or a longer vehicle, and any other on a post."""
    footprints = [CAR]
    for position in sensors:
        x_m, y_m, z_m = position
        if z_m >= TALLEST_VEHICLE_M or _over_car(position):
            continue
        if in_line(y_m):
            footprints.append(Footprint((x_m / 2, 0.0), (abs(x_m) + 2 * CLEARANCE_M, CAR.size_m[1]), 0.0))
        else:
            footprints.append(Footprint((x_m, y_m), (2 * CLEARANCE_M, 2 * CLEARANCE_M), 0.0))
    return tuple(footprints)


def in_line(y_m: float) -> bool:
    """Whether a point follows in the car's track."""
    return abs(y_m) + CLEARANCE_M <= CAR.size_m[1] / 2


def _over_car(position: Vec3) -> bool:
    return in_line(position[1]) and abs(position[0] - CAR.center_m[0]) + CLEARANCE_M <= CAR.size_m[0] / 2
