"""How clips move, in every scenario: overlaps, feet, stops and the time that a second of motion takes.

python -m benchmarks.clips [CLIPS [SECONDS [SCENARIO ...]]]
"""

import math
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from pedspec.engine.keys.context import context_for
from pedspec.engine.tasks.backends import backend
from pedspec.engine.tasks.people import make_figures
from pedspec.model.figure import Figure
from pedspec.model.layout import Layout
from pedspec.people.gait import GAITS
from pedspec.people.legs import on_foot
from pedspec.placement.layout import Actor, stand
from pedspec.planner.plan import make_plan
from pedspec.spec.load import load_spec
from tests.placement.moving import layouts_of, overlaps, soles_over_ground_m
from tests.world.roads.survey import PRESETS

RATE = 2
SPEC = """
pedspec: 1
splits: {{train: {{frames: {frames}, clips: {{length: {length}, rate: {rate}}}}}}}
population: {{identities: 6, textures: {{backend: painted, size: 128}}}}
scenarios: [{scenario}]
every_scenario: {{pedestrians: 3}}
rig: {{cameras: {{front: {{size: [620, 188], fov: 81, position: [0, 0, 1.65]}}}}}}
"""


def examine(layouts: Sequence[Layout], actors: Sequence[Actor], counts: Counter[str], gaps_m: list[float]) -> None:
    for layout in layouts:
        counts["overlaps"] += len(overlaps(layout, actors))
        for one in layout.placements:
            counts["at odds"] += GAITS[one.pose.activity].moving != any(one.velocity_m_s)
            if one.pose.activity in ("standing", "waiting", "walking") and on_foot(actors[one.person].figure, one.pose):
                soles_m = soles_over_ground_m(stand(actors[one.person], one), layout.street.ground)
                gaps_m += [abs(min(soles_m))] if any(one.velocity_m_s) else map(abs, soles_m)
    for person in (one.person for one in layouts[0].placements if any(one.velocity_m_s)):
        track = [one for layout in layouts for one in layout.placements if one.person == person]
        counts["people moving"] += 1
        counts["who stop"] += not any(track[-1].velocity_m_s)
        counts["at once"] += sum(math.dist(a.position_m, b.position_m) for a, b in pairwise(track)) < 1
    counts["arrive"] += len({one.person for layout in layouts for one in layout.placements}) - len(
        layouts[0].placements
    )
    counts["vehicles"] += len(layouts[-1].traffic)
    counts["that stop"] += sum(not drive.speed_m_s for drive in layouts[-1].traffic)
    counts["rigs that stop"] += not any(layouts[-1].ego.linear_m_s)
    counts["metres"] += round(layouts[-1].travelled_m)


def main(clips: int = 8, seconds: int = 10, scenarios: Sequence[str] = PRESETS) -> None:
    gaps_m: list[float] = []
    length = seconds * RATE + 1
    for scenario in scenarios:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "spec.yaml")
            path.write_text(SPEC.format(frames=clips * length, length=length, rate=RATE, scenario=scenario))
            spec = load_spec(path)
        context, split, counts, spent_s = context_for(spec), make_plan(spec).splits[0], Counter[str](), 0.0
        make_figures(context, [one for one in split.everyone if context.store.get(context.asset(one)) is None])
        for frame in list(split.frames_in())[length - 1 :: length]:
            assets = map(context.asset, frame.everyone)
            actors = [Actor(Figure.from_bytes(context.store.get(at) or b""), at.key) for at in assets]
            start = time.process_time()
            layouts = layouts_of(spec, frame, actors, backend(context, "rays"))
            spent_s += time.process_time() - start
            examine(layouts, actors, counts, gaps_m)
        print(f"{scenario:14}{spent_s / clips / seconds:5.2f} CPU s a second  {dict(counts)}", flush=True)
    print(
        "from a planted sole to the ground, median, 95%, 99% and most:",
        np.percentile(gaps_m, [50, 95, 99, 100]).round(3),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]), *filter(None, [sys.argv[3:]]))  # type: ignore[arg-type]
