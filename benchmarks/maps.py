"""OpenDRIVE maps: how long each takes to prepare, how far its lanes lie from pyxodr's, and what a frame on one costs.

python -m benchmarks.maps MAP.xodr [MAP.xodr ...]

The frames are on the largest file.
"""

import json
import sys
import time
from pathlib import Path

from benchmarks.frame_costs import frame_costs
from benchmarks.roads import SPEC, STRAIGHT
from pedspec.spec.opendrive.reading import read_map
from pedspec.world.roads.opendrive.network import network_from
from pedspec.world.roads.prepare import prepared
from tests.world.roads.opendrive.maps import gaps_to_pyxodr_m


def main() -> None:
    paths = [Path(each).absolute() for each in sys.argv[1:]]
    for path in paths:
        start = time.process_time()
        network = prepared(network_from(read_map(path)))
        seconds = time.process_time() - start
        try:
            apart = f"within {100 * gaps_to_pyxodr_m(path, network).max():.1f} cm of pyxodr"
        except Exception as error:  # it raises many kinds
            apart = f"pyxodr raises {type(error).__name__}"
        print(f"{path.name}: prepared in {seconds:.2f} CPU s, {apart}", flush=True)
    largest = max(paths, key=lambda path: path.stat().st_size)
    streets = {"straight": STRAIGHT, largest.name: f"map: {json.dumps(str(largest))}"}
    people = ["population.identities=12", "population.textures.backend=painted"]
    specs = {name: (SPEC.read_text(), [*people, f"scenarios.0.street={{{keys}}}"]) for name, keys in streets.items()}
    costs = frame_costs(specs, 20, 25)
    print(f"A frame on {largest.name} costs {costs[largest.name] / costs['straight']:.2f} times a straight street's.")


if __name__ == "__main__":
    main()
