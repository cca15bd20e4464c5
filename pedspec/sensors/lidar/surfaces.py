"""What each of a LiDAR's beams meets first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.materials import REFLECTANCE
from pedspec.model.world import Pedestrian
from pedspec.sensors.interiors import interiors_of
from pedspec.sensors.occlusion import NOBODY
from pedspec.sensors.tracing import Tracer
from pedspec.sensors.views import LidarView

_EDGE_M = 0.5  # a neighbouring beam that ends this much nearer has met something else
_SAME_SURFACE_M = 0.2
_THROUGH_GLASS = 0.3  # what is left of an echo that has crossed a pane twice; plausible, not measured
WHEELED = -2  # in place of a triangle of the street: a pushchair or a scooter
_OUTLINE = 0.3  # a beam that meets a body more askew than this cosine is partly beside it


@dataclass(frozen=True, eq=False)
class Surfaces:
    distance_m: Floats  # (R,) infinite for the sky
    normals: Floats  # (R, 3)
    reflectance: Floats  # (R,)
    materials: Ints  # (R,)
    owners: Ints  # (R,)
    grazed: Bools  # (R,) only the beam's rim meets it
    triangles: Ints  # (R,) of the street, or `WHEELED`, or else -1


def surfaces(tracer: Tracer, people: Sequence[Pedestrian], view: LidarView) -> Surfaces:
    distance, triangles, inside = interiors_of(tracer).cast(view.origin, view.beams)
    # A miss takes any triangle, and its range drops it.
    materials = tracer.street_materials.take(triangles, mode="clip")
    met = Surfaces(
        distance,
        tracer.street_normals.take(tracer.street_triangles[:, 0], axis=0).take(triangles, axis=0, mode="clip"),
        REFLECTANCE.take(materials),
        materials,
        np.full(view.count, NOBODY, np.int16),
        np.zeros(view.count, bool),
        triangles,
    )
    met.reflectance[inside] *= _THROUGH_GLASS
    add_people(met, tracer, people, view)
    if view.lidar.divergence_deg:
        _graze_edges(met, tracer, view)
    return met


def add_people(met: Surfaces, tracer: Tracer, people: Sequence[Pedestrian], view: LidarView) -> None:
    """Put them on the beams that nothing stops sooner."""
    occlusion = tracer.occlusion(people, view)
    for index, silhouette, shown, owner in occlusion.surfaces():
        person, rays = people[index], silhouette.rays[shown]
        corners = person.mesh.triangles[:, 0][silhouette.triangles[shown]].astype(np.intp)
        met.distance_m[rays] = silhouette.distance_m[shown]
        met.normals[rays] = normals = person.mesh.normals.take(corners, axis=0)
        met.reflectance[rays] = person.reflectance[corners]
        met.materials[rays] = person.mesh.materials[corners]
        met.owners[rays] = owner
        met.triangles[rays] = WHEELED if owner == NOBODY else -1
        if view.lidar.divergence_deg:
            met.grazed[rays] = np.abs((normals * view.directions(rays)).sum(axis=1)) < _OUTLINE


def _graze_edges(met: Surfaces, tracer: Tracer, view: LidarView) -> None:
    """A beam has a width, and reports what its rim meets first. So the street's things come out wider.

    People do not: a body's outline slants away, and sends too little of a beam's rim back.
    """
    columns = view.lidar.columns
    # Beams that met a person stay theirs, since layout has counted them.
    limit_m = np.where(met.owners == NOBODY, met.distance_m - _EDGE_M, 0)
    before, after = np.flatnonzero(met.distance_m[1:] < limit_m[:-1]), np.flatnonzero(met.distance_m[:-1] < limit_m[1:])
    before, after = before[before % columns < columns - 1], after[after % columns < columns - 1]
    rays, nearer = np.r_[before, after + 1], np.r_[before + 1, after]
    of_street = met.triangles[nearer] >= 0
    rays, nearer = rays[of_street], nearer[of_street]
    aside = np.float32(min(view.lidar.divergence_deg / 2 * columns / 360, 1))
    rims = (1 - aside) * view.directions(rays) + aside * view.directions(nearer)
    rim_m = tracer.street_target.cast(view.origin, rims)[0]
    grazed = np.flatnonzero(np.abs(rim_m - met.distance_m[nearer]) < _SAME_SURFACE_M)
    grazed = grazed[np.unique(rays[grazed], return_index=True)[1]]  # a beam between two things takes one
    rays, nearer = rays[grazed], nearer[grazed]
    met.distance_m[rays], met.grazed[rays] = rim_m[grazed], True
    for values in (met.normals, met.reflectance, met.materials, met.triangles):
        values[rays] = values[nearer]
