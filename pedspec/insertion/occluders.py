"""What a real frame holds in front of an inserted person, as each of its sensors sees it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from pedspec.backend.protocols import RayBackend
from pedspec.insertion.rays import RecordedRays, turned
from pedspec.insertion.terrain import Terrain
from pedspec.model.arrays import Bools, Floats, Image, Ints
from pedspec.model.geometry import pixel_rays
from pedspec.model.spec import Camera
from pedspec.model.world import Actor
from pedspec.sensors.occlusion import Silhouette
from pedspec.sensors.tracing import Tracer
from pedspec.sensors.views import CameraView, View

_HOLE_M = (0.55, 0.2)  # the height and the width up to which a gap between returns is solid, like a car's window
_SKIRT_M = 0.5  # what is lower than this reaches down to the ground
_MISALIGNED_RAD = 0.004  # between a scan and a picture
_FINEST_RAD = math.radians(0.12)
_WIDEST_RAD = 0.15  # of a hole


@dataclass(frozen=True)
class Window:
    """Some whole pixels of a picture."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, pixels: Floats, camera: Camera, margin_px: float) -> "Window":
        corners = np.clip([pixels.min(axis=0) - margin_px, pixels.max(axis=0) + margin_px + 1], 0, camera.size_px)
        return cls(*corners.astype(int).ravel().tolist())

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def directions(self, camera: Camera, samples: int = 1) -> Floats:
        """(N, 3) row by row, with so many samples along each side of a pixel."""
        rows, columns = ((np.arange(count * samples) + 0.5) / samples for count in self.shape)
        pixels = np.stack(np.meshgrid(columns + self.left, rows + self.top), axis=-1).reshape(-1, 2)
        return pixel_rays(camera, pixels)[0].astype(np.float32)


class Occluders:
    """The returns that stand over the ground, each as large as the gaps between the rays."""

    def __init__(self, terrain: Terrain, rays: RecordedRays) -> None:
        skirt = terrain.upright_m.compress(terrain.upright_heights_m < _SKIRT_M, axis=1)
        skirt[2] -= terrain.upright_heights_m[terrain.upright_heights_m < _SKIRT_M] - np.float32(0.03)
        self._points_m = np.hstack([terrain.upright_m, skirt])
        self._cell_rad, self._gap_rad = max(rays.step_rad, _FINEST_RAD), rays.gap_rad
        self._from: dict[tuple[float, ...], Floats] = {}

    def hide(self, origin: Floats, directions: Floats, distance_m: float) -> Bools:
        """(N,) whether something lies on each ray within this distance along the ground."""
        x, y, z = directions.T
        middle = math.atan2(y.sum(), x.sum())
        asked = np.stack([np.arctan2(z, np.sqrt(x * x + y * y)), turned(np.arctan2(y, x), middle)])
        azimuths, elevations, level_m = self._seen_from(origin)
        apart, reach = np.abs(azimuths - np.float32(middle)), np.abs(asked[1]).max() + 0.04
        near = np.flatnonzero(((apart < reach) | (apart > math.tau - reach)) & (level_m < distance_m))
        low, high = asked[0].min(), asked[0].max()
        near = near[(elevations[near] > low - _WIDEST_RAD) & (elevations[near] < high + _WIDEST_RAD)]
        if not (elevations[near] > low - self._gap_rad).any():
            return np.zeros(len(directions), bool)
        corner = np.array([[low - _WIDEST_RAD], [-reach]]) - 2 * self._cell_rad
        shape = (np.array([high - low + 2 * _WIDEST_RAD, 2 * reach]) / self._cell_rad).astype(int) + 5
        solid = np.zeros(shape, np.uint8)
        found = np.stack([elevations[near], turned(azimuths[near], middle)])
        solid[tuple(((found - corner) / self._cell_rad).astype(int))] = 1
        hole_rad = np.minimum(np.divide(_HOLE_M, np.median(level_m[near])), _WIDEST_RAD)
        hole_rad = np.maximum(hole_rad, (1.5 * self._gap_rad, 2 * self._cell_rad))
        solid = np.asarray(cv2.dilate(solid, self._kernel((self._gap_rad, 0))), np.uint8)
        closed = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, self._kernel(hole_rad), borderType=cv2.BORDER_REPLICATE)
        return np.asarray(closed)[tuple(((asked - corner) / self._cell_rad).astype(int))] > 0

    def cover(self, camera: Camera, picture: Image | None, window: Window, distance_m: float) -> Bools:
        """(rows, columns) of a window. The outline is moved to the picture's own edges, which are finer than a scan."""
        step = max(int(camera.focal_px[0] * self._cell_rad / 2), 1)
        rows, columns = (np.arange(0, count, step) + step / 2 for count in window.shape)
        pixels = np.stack(np.meshgrid(columns + window.left, rows + window.top), axis=-1).reshape(-1, 2)
        hidden = self.hide(np.array(camera.mount.position_m), pixel_rays(camera, pixels)[0], distance_m)
        hidden = hidden.reshape(len(rows), -1).repeat(step, 0).repeat(step, 1)[: window.shape[0], : window.shape[1]]
        if picture is None or not hidden.any() or hidden.all():
            return hidden
        doubt_px = camera.focal_px[0] * (np.array([self._gap_rad, self._cell_rad]) / 2 + _MISALIGNED_RAD)
        return _snapped(hidden, picture[window.slices], doubt_px)

    def _kernel(self, size_rad: Floats | tuple[float, float]) -> Image:
        return np.ones(np.rint(np.divide(size_rad, 2 * self._cell_rad)).astype(int) * 2 + 1, np.uint8)

    def _seen_from(self, origin: Floats) -> Floats:
        """(3, N) azimuths, elevations and distances along the ground."""
        if (key := tuple(origin.tolist())) not in self._from:
            x, y, z = self._points_m - origin[:, None].astype(np.float32)
            level_m = np.sqrt(x * x + y * y)
            self._from[key] = np.stack([np.arctan2(y, x), np.arctan2(z, level_m), level_m])
        return self._from[key]


def _snapped(hidden: Bools, picture: Image, doubt_px: Floats) -> Bools:
    """A watershed settles the band in which the outline may lie. The middle of a thin thing stays hidden."""
    mask = cv2.copyMakeBorder(hidden.astype(np.uint8), 1, 1, 1, 1, cv2.BORDER_REPLICATE)  # a watershed needs a rim
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (np.ceil(doubt_px[::-1]).astype(int) * 2 + 1).tolist())
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    markers = np.where(cv2.dilate(mask, kernel) == 0, 1, 0).astype(np.int32)
    markers[(cv2.erode(mask, kernel) > 0) | ((mask > 0) & (depth >= cv2.dilate(depth, np.ones((5, 5), np.uint8))))] = 2
    cv2.watershed(cv2.copyMakeBorder(cv2.blur(picture, (3, 3)), 1, 1, 1, 1, cv2.BORDER_REPLICATE), markers)
    return np.asarray(cv2.medianBlur((markers[1:-1, 1:-1] != 1).astype(np.uint8), 3)) > 0


class RecordedTracer(Tracer):
    """Its street is a real one, of which there are no triangles."""

    def __init__(self, backend: RayBackend, occluders: Occluders, pictures: Mapping[str, Image]) -> None:
        super().__init__(backend, ())
        self.street_target = backend.target(np.zeros((0, 3), np.float32), np.zeros((0, 3), np.uint32))
        self.occluders, self._pictures = occluders, pictures
        self._covers: WeakKeyDictionary[Actor, dict[View, tuple[Window, Bools]]] = WeakKeyDictionary()
        self._seen: WeakKeyDictionary[Actor, dict[object, Silhouette]] = WeakKeyDictionary()

    def silhouette(self, person: Actor, view: View | RecordedRays, outline: Floats | None = None) -> Silhouette:
        known = self._seen.setdefault(person, {})
        if view not in known:
            alone = super().silhouette(person, view, outline)  # type: ignore[arg-type]

            def behind(part: Silhouette) -> Silhouette:
                return replace(part, clear=part.clear & ~self._hidden(person, view, part)) if len(part.rays) else part

            known[view] = replace(behind(alone), wheeled=alone.wheeled and behind(alone.wheeled))
        return known[view]

    def clear_rays(self, person: Actor, view: View | RecordedRays) -> Ints:
        """Those that reach the person or what they wheel, if no other inserted person is in the way."""
        whole = self.silhouette(person, view)
        return np.concatenate([part.rays[part.clear] for part in (whole, whole.wheeled) if part])

    def cover(self, person: Actor, view: CameraView) -> tuple[Window, Bools]:
        """A window with room for the person's blur, and which of its pixels show something nearer."""
        known = self._covers.setdefault(person, {})
        if view not in known:
            alone = super().silhouette(person, view)
            rays = np.concatenate([part.rays for part in (alone, alone.wheeled) if part])
            window = Window.around(np.reshape(view.box(np.sort(rays)), (2, 2)), view.camera, 8)
            picture, distance_m = self._pictures.get(view.camera.name), nearest_m(person, view.origin)
            known[view] = window, self.occluders.cover(view.camera, picture, window, distance_m)
        return known[view]

    def _hidden(self, person: Actor, view: View | RecordedRays, part: Silhouette) -> Bools:
        if isinstance(view, RecordedRays):
            # A ray without an echo may have met black paint or glass on its way.
            reached_m = view.reached_m[part.rays]
            hidden, silent = reached_m < part.distance_m, np.isinf(reached_m)
            if silent.any():
                directions = view.directions(part.rays[silent])
                hidden[silent] = self.occluders.hide(view.origin, directions, nearest_m(person, view.origin))
            return hidden
        assert isinstance(view, CameraView)
        window, covered = self.cover(person, view)
        columns, rows = pixels_of(part.rays, view)
        return covered[rows - window.top, columns - window.left]


def pixels_of(rays: Ints, view: CameraView) -> tuple[Ints, Ints]:
    """Their columns and rows."""
    return np.divmod(rays, view.height)


def nearest_m(person: Actor, origin: Floats) -> float:
    """Along the ground."""
    return float(np.hypot(*(person.mesh.positions[::7, :2] - origin[:2]).T).min())
