"""All that follows from a network: its lanes, kerbs, crosswalks and ground. Each is made when first used."""

import cmath
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from pedspec.model.footprint import Footprint
from pedspec.model.ground import CARRIAGEWAY, LAND, PAVEMENT, Ground
from pedspec.model.kerbs import Junction, Kerb, columns_m, edges
from pedspec.model.lanes import Lane, lane_graph
from pedspec.model.network import Network
from pedspec.model.paving import Kerbs, Surface, filled, land, sheet

_GUARDED_M = 10.0  # a signal stops traffic for the crossings that are this near its line
_PAVED_CELL_M, _LAND_CELL_M = 3.0, 12.0


class Crosswalk(NamedTuple):
    area: Footprint  # from kerb to kerb; its length and yaw are along the road
    painted: bool
    signal: int | None  # among `Street.signals`; people go by its `walk`


class Roads:
    def __init__(self, network: Network) -> None:
        self.network = network

    @cached_property
    def lanes(self) -> tuple[Lane, ...]:
        return lane_graph(self.network)

    @cached_property
    def predecessors(self) -> list[list[int]]:
        """For each lane, the straightest first."""
        before: list[list[int]] = [[] for _ in self.lanes]
        for index, lane in sorted(enumerate(self.lanes), key=lambda pair: abs(pair[1].turn_rad)):
            for successor in lane.successors:
                before[successor].append(index)
        return before

    @cached_property
    def crosswalks(self) -> tuple[Crosswalk, ...]:
        found = []
        for road in self.network.roads:
            for crossing in road.crossings:
                s_m = (crossing.start_m + crossing.end_m) / 2
                right, left = (road.at(s_m, [road.border_m(0, s_m), road.border_m(-1, s_m)])[:, :2] @ (1, 1j)).tolist()
                size_m = (crossing.end_m - crossing.start_m, abs(left - right))
                area = Footprint.around((right + left) / 2, size_m, cmath.phase((left - right) / 1j))
                phases = (
                    stop.phase % 2
                    for stop in road.stops
                    if stop.control == "signal" and abs(stop.s_m - s_m) < _GUARDED_M
                )
                found.append(Crosswalk(area, crossing.painted, next(phases, None)))
        return tuple(found)

    @property
    def kerbs(self) -> list[Kerb]:
        return self._edges[0]

    @cached_property
    def junctions(self) -> list[Surface]:
        return [filled(junction.outline_m) for junction in self._edges[1]]

    @property
    def land(self) -> Surface:
        assert self.ground.beyond
        return self.ground.beyond.positions, self.ground.beyond.triangles

    @cached_property
    def ground(self) -> Ground:
        kerbs = Kerbs.of(self.kerbs)
        pavements = sheet(kerbs.behind(kerbs.rows_m), kerbs.joined)
        roads = (road for road in self.network.roads if not road.junction)
        surfaces = [*(sheet(road.across(columns_m(road).T[::-1])) for road in roads), *self.junctions, pavements]
        starts = np.cumsum([0, *(len(positions) for positions, _ in surfaces)])
        triangles = np.concatenate([own + start for (_, own), start in zip(surfaces, starts, strict=False)])
        kinds = np.where(triangles[:, 0] < starts[-2], CARRIAGEWAY, PAVEMENT)
        positions = np.concatenate([positions for positions, _ in surfaces])
        # Not a method: the cycle would keep every frame's roads in memory until a full collection of garbage.
        return Ground(positions, triangles, kinds, _PAVED_CELL_M, partial(_land_around, self.kerbs))

    @cached_property
    def _edges(self) -> tuple[list[Kerb], list[Junction]]:
        return edges(self.network)


def _land_around(kerbs: list[Kerb], paved: Ground) -> Ground:
    positions, triangles = land(Kerbs.of([kerb for kerb in kerbs if kerb.kind != "island"]), paved)
    return Ground(positions, triangles, np.full(len(triangles), LAND), _LAND_CELL_M)


@lru_cache(maxsize=8)
def roads_in(packed: bytes) -> Roads:
    """Of a packed network. A street is laid out, peopled and drawn on the same ones, so the last few are kept."""
    return Roads(Network.unpacked(packed))
