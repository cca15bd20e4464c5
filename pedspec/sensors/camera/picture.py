"""A camera's finished picture, from a backend that draws only pinhole views.

A picture that bends straight lines is cut into tiles. Each is drawn as a pinhole view aimed at it, at least as finely
as the picture itself, and resampled once. Exposure, vignette and noise come last, so that no tile's edge shows.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product

import numpy as np

from pedspec.backend.exposure import Exposure
from pedspec.backend.protocols import CameraBackend
from pedspec.model.arrays import Floats, Image
from pedspec.model.axes import mount_along
from pedspec.model.geometry import optical_from_vehicle, pixel_rays
from pedspec.model.light import Lighting
from pedspec.model.spec import Camera
from pedspec.model.world import World
from pedspec.sensors.camera.capturing import capturing
from pedspec.sensors.camera.imaging import Settings, develop
from pedspec.sensors.camera.precipitation import add_precipitation
from pedspec.sensors.views import camera_view

_MOST_TILES_A_SIDE = 5
_VIEW_COST_PX = 40_000  # what a view costs besides its pixels
_WIDEST_COSINE = 0.35  # a pinhole view stays within 70 degrees of its axis
_PROBES_A_SIDE = 33
_MARGIN_PX = 3  # for the resampling filter


@dataclass(frozen=True, eq=False)
class Tile:
    region: tuple[slice, slice]  # rows and columns of the picture
    view: Camera
    sources: Floats  # (rows, columns, 2) where each pixel is in the view


def light_at_sensor(
    backend: CameraBackend, world: World, lighting: Lighting, camera: Camera, rng: np.random.Generator
) -> Exposure:
    """The device may still be drawing it."""
    down = -optical_from_vehicle(camera)[:3, :3] @ world.world_from_vehicle[2, :3]
    coded = _light(backend, world, lighting, camera)
    return add_precipitation(coded, lighting, camera.focal_px[0], rng.spawn(1)[0], (down[0], down[1]))


def finish_picture(
    coded: Exposure,
    lighting: Lighting,
    camera: Camera,
    settings: Settings,
    rng: np.random.Generator,
    metered: float | None = None,
) -> Image:
    picture = develop(coded, lighting, settings, rng, camera.distorted, metered)
    if camera.distorted:
        # Until now the unlit pixels have repeated the rim, so that black corners do not mislead the light meter.
        picture[~camera_view(camera).lit] = 0
    return picture


def _light(backend: CameraBackend, world: World, lighting: Lighting, camera: Camera) -> Exposure:
    if not camera.distorted:
        return capturing(backend).capture(world, lighting, [camera])[0]
    parts = tiles(camera)
    views = capturing(backend).capture(world, lighting, [tile.view for tile in parts])
    coded = views[0].blank(camera.size_px)
    for tile, view in zip(parts, views, strict=True):
        coded.paste(view, (tile.region[1].start, tile.region[0].start), tile.sources)
    return coded


@lru_cache(maxsize=16)
def tiles(camera: Camera) -> list[Tile]:
    """Of all even grids, the one that is quickest to draw."""
    grids = [_grid(camera, *counts) for counts in product(range(1, _MOST_TILES_A_SIDE + 1), repeat=2)]
    best = min(filter(None, grids), key=lambda grid: sum(np.prod(view.size_px) + _VIEW_COST_PX for _, view in grid))
    return [_tile(camera, region, view) for region, view in best]


def _grid(camera: Camera, across: int, down: int) -> list[tuple[tuple[slice, slice], Camera]] | None:
    """None if a tile would be too wide for one view."""
    columns, rows = (
        [slice(*ends) for ends in pairwise(side * step // count for step in range(count + 1))]
        for side, count in zip(camera.size_px, (across, down), strict=True)
    )
    grid = []
    for region in product(rows, columns):
        if (view := _view_of(camera, region)) is None:
            return None
        grid.append((region, view))
    return grid


def _view_of(camera: Camera, region: tuple[slice, slice]) -> Camera | None:
    ys, xs = (np.linspace(span.start, span.stop, _PROBES_A_SIDE) for span in region)
    probes = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    # An unlit probe has the ray of the lens's rim, so the probes bound the lit part of a tile too.
    (rays, _), (rightward, _), (downward, _) = (pixel_rays(camera, probes + step) for step in ((0, 0), (1, 0), (0, 1)))
    ahead = rays.mean(axis=0)
    mount = mount_along(camera.mount.position_m, ahead.tolist(), (rays - rightward).mean(axis=0).tolist())
    turn = optical_from_vehicle(Camera("", mount, (0, 0), (0, 0), (0, 0)))[:3, :3]
    if (rays @ turn[2]).min() < _WIDEST_COSINE:
        return None
    flat, flat_right, flat_down = (_flattened(each, turn) for each in (rays, rightward, downward))
    # One pixel's step in the picture is at least one in the view. The unlit take no step, and set no limit.
    lit = pixel_rays(camera, probes)[1] & pixel_rays(camera, probes + 1)[1]
    steps = np.linalg.norm([flat_right - flat, flat_down - flat], axis=2)[:, lit]
    low, high = flat.min(axis=0), flat.max(axis=0)
    focal_x, focal_y = (1 / steps.min(axis=1, initial=1)).tolist()
    margin_px = _MARGIN_PX + 0.005 * (high - low) * (focal_x, focal_y)  # an outline bulges between its probes
    width, height = np.ceil((high - low) * (focal_x, focal_y) + 2 * margin_px).astype(int).tolist()
    center_x, center_y = (margin_px - low * (focal_x, focal_y) - 0.5).tolist()
    return Camera(camera.name, mount, (width, height), (focal_x, focal_y), (center_x, center_y))


def _flattened(rays: Floats, turn: Floats) -> Floats:
    """(..., 3) to (..., 2) on the plane one unit ahead."""
    optical = rays @ turn.T
    return optical[..., :2] / optical[..., 2:]


def _tile(camera: Camera, region: tuple[slice, slice], view: Camera) -> Tile:
    rays = camera_view(camera).table.reshape(*camera.size_px, 3).swapaxes(0, 1)[region]
    sources = _flattened(rays, optical_from_vehicle(view)[:3, :3]) * view.focal_px + view.center_px
    return Tile(region, view, np.ascontiguousarray(sources, np.float32))
