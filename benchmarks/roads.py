"""What bends and slopes cost, and how much the heights of feet vary on them and in KITTI.

python -m benchmarks.roads [KITTI's label_2 folder]
"""

import sys
from pathlib import Path

import numpy as np

import pedspec
from benchmarks.frame_costs import frame_costs
from pedspec.model.arrays import Floats
from pedspec.model.geometry import inverse, matrix_of, transform
from pedspec.placement.spots import FreeGround, Region
from pedspec.placement.suspension import Suspension
from pedspec.streams import stream
from pedspec.world.roads.street_rules import lay_street

SPEC = Path(__file__).with_name("frames.yaml")
STRAIGHT = "bends: 0%, grade: 0%, camber: 0%"
SHAPES = {"straight": STRAIGHT, "default": "", "steep": "curve_radius: [40, 80], grade: [-10%, 10%]"}
BANDS_M = (10, 20, 30, 40)
KITTI_SHARES = np.array([0.57, 0.3, 0.13])  # of its pedestrians in those bands, by which ours are weighted


def kitti_feet(folder: Path) -> Floats:
    """(n, 2) the distance of each pedestrian, and the height of their feet in the camera's frame."""
    rows = [line.split() for path in folder.glob("*.txt") for line in path.read_text().splitlines()]
    x_m, y_m, z_m = np.array([row[11:14] for row in rows if row[0] == "Pedestrian"], float).T
    return np.column_stack([np.hypot(x_m, z_m), -y_m])


def our_feet(street: str, count: int) -> Floats:
    """The same in the vehicle's frame, for free spots in the camera's view, in the zones of the default scenario."""
    spec = pedspec.load_spec(SPEC, [f"scenarios=[{{use: school_zone, street: {{{street}}}}}]"])
    scenario, found = spec.splits[0].scenarios[0], []
    for index in range(count):
        rng = stream("feet", index)
        laid = lay_street(scenario.street, rng)
        pose = Suspension.draw(spec.rig.springs, rng).pose(laid.ground)
        free = FreeGround(laid, scenario.zones, spec.rig.labelling, pose, BANDS_M[-1], rng)
        for name, spots in free.scattered(Region((10, 40))).items():
            plan = rng.choice(spots.points_m, round(40 * scenario.zones[name]))
            feet = transform(inverse(matrix_of(pose)), np.column_stack([plan, laid.ground.height_m(plan)]))
            found.append(np.column_stack([np.hypot(*feet[:, :2].T), feet[:, 2]]))
    return np.vstack(found)


def spread(name: str, feet: Floats) -> None:
    bands = np.digitize(feet[:, 0], BANDS_M) - 1
    mean_m = KITTI_SHARES @ [feet[bands == band, 1].mean() for band in range(3)]
    squares = np.array([np.square(feet[bands == band, 1] - mean_m).mean() for band in range(3)])
    by_band = ", ".join(f"{each:.2f}" for each in np.sqrt(squares))
    print(f"{name}: feet vary by {np.sqrt(KITTI_SHARES @ squares):.2f} m ({by_band} by band)", flush=True)


def main() -> None:
    for folder in sys.argv[1:]:
        spread("KITTI", kitti_feet(Path(folder)))
    spread("straight", our_feet(STRAIGHT, 20))
    spread("default", our_feet("", 120))
    overrides = ["population.identities=12", "population.textures.backend=painted"]
    specs = {
        name: (SPEC.read_text(), [*overrides, f"scenarios.0.street={{{shape}}}"]) for name, shape in SHAPES.items()
    }
    costs = frame_costs(specs, 20, 25)
    for name, seconds in costs.items():
        print(f"{name}: {seconds:.3f} s a frame, {seconds / costs['straight']:.2f} times a straight one")


if __name__ == "__main__":
    main()
