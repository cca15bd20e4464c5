"""Regions for the people who are not on foot in the street: behind glass, on posters, and mannequins."""

from collections.abc import Iterator, Sequence

import numpy as np

from pedspec.model.labels import IgnoreRegion
from pedspec.model.spec import Camera
from pedspec.model.world import Pedestrian
from pedspec.sensors.interiors import interiors_of
from pedspec.sensors.occlusion import Silhouette
from pedspec.sensors.tracing import Tracer
from pedspec.sensors.views import camera_view


def likeness_regions(tracer: Tracer, people: Sequence[Pedestrian], camera: Camera) -> Iterator[IgnoreRegion]:
    """The box around what shows of each, however little that is."""
    view, interiors = camera_view(camera), interiors_of(tracer)
    toward = [view.rays_toward(interiors.corners(own)) for _, own in interiors.likenesses]
    if not sum(map(len, toward)):
        return
    rays, sought = np.concatenate(toward), np.repeat(np.arange(len(toward)), list(map(len, toward)))
    distance_m, triangles, _ = interiors.cast(view.origin, view.directions(rays))
    starts, stops = np.array([(own.start, own.stop) for _, own in interiors.likenesses]).T
    met = (starts[sought] <= triangles) & (triangles < stops[sought])
    crowd = tracer.occlusion(people, view)
    shown = crowd.in_front(Silhouette(rays, distance_m, triangles, met))
    for index in np.unique(sought[shown]).tolist():
        kind = interiors.likenesses[index][0]
        yield IgnoreRegion(kind, camera.name, view.box(rays[shown & (sought == index)]), kind=kind)
