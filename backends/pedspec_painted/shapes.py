"""Turn the shapes of `shapes.yaml` into masks over the left half of a texture."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from pedspec.model.arrays import Floats

CANVAS = 1024  # shapes are given in the pixels of a texture this wide


def half_axes(size: int) -> tuple[Floats, Floats]:
    """The canvas coordinates of the pixel centres of the left half: x (1, size / 2) and y (size, 1)."""
    centres = (np.arange(size, dtype=np.float32) + 0.5) * (CANVAS / size)
    return centres[None, : size // 2], centres[:, None]


def mirrored(half: Floats) -> Floats:
    return np.concatenate([half, half[..., ::-1]], axis=-1)


def ramp(inside: Floats, width: float | Floats) -> Floats:
    """0 outside an edge and 1 inside it, changing smoothly over `width` on each side."""
    share = np.clip(inside / (2 * width) + 0.5, 0, 1)
    return share * share * (3 - 2 * share)


def blurred(image: Floats, sigma_px: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma_px), np.float32)


def resized(image: Floats, width: int, height: int) -> Floats:
    shrinking = height < len(image)
    interpolation = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, (width, height), interpolation=interpolation), np.float32)


def half_mask(shapes: Mapping[str, Sequence[Sequence[float]]], size: int) -> Floats:
    """The (size, size / 2) sum of some blobs, patches and lines."""
    x, y = half_axes(size)
    mask = np.zeros((size, size // 2), np.float32)
    for centre_x, centre_y, radius_x, radius_y, edge, weight in shapes.get("patches", ()):
        inside = (1 - np.hypot((x - centre_x) / radius_x, (y - centre_y) / radius_y)) * min(radius_x, radius_y)
        mask += weight * ramp(inside, max(edge, 0.7 * CANVAS / size))
    dabs: list[Floats] = [np.array([blob], np.float64) for blob in shapes.get("blobs", ())]
    dabs += [_dabs_along(*line) for line in shapes.get("lines", ())]
    if dabs:
        centre_x, centre_y, sigma_x, sigma_y, weight = np.concatenate(dabs).T[:, :, None]
        across = _bell(x, centre_x, sigma_x, size)
        reflected = _bell(CANVAS - x, centre_x, sigma_x, size)
        # A smooth maximum: what lies on the midline is neither doubled nor creased there.
        near, far = (
            np.einsum("py,px->yx", weight * _bell(y.T, centre_y, sigma_y, size), bell) for bell in (across, reflected)
        )
        mask += (near**3 + far**3) / (near**2 + far**2 + 1e-9)
    return mask


def _bell(at: Floats, centre: Floats, sigma: Floats, size: int) -> Floats:
    """A Gaussian as pixels of this size see it: wider and lower when it is thinner than they are."""
    seen = np.sqrt(sigma**2 + (CANVAS / size) ** 2 / 8)
    return sigma / seen * np.exp(-0.5 * np.minimum(((at - centre) / seen) ** 2, 60))


def _dabs_along(sigma: float, weight: float, *coordinates: float) -> Floats:
    """(N, 5) blobs that add up to a curve of height `weight`."""
    points = np.reshape(coordinates, (-1, 2)).astype(np.float64)
    travelled = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
    count = int(travelled[-1] / sigma) + 4
    along = (np.arange(count) + 0.5) / count
    fit = np.polynomial.polynomial.polyfit(travelled / travelled[-1], points, len(points) - 1)
    x, y = np.polynomial.polynomial.polyval(along, fit)
    heights = weight * np.sin(np.pi * along) ** 0.6 * travelled[-1] / count / (sigma * np.sqrt(2 * np.pi))
    return np.stack([x, y, np.full(count, sigma), np.full(count, sigma), heights], axis=1)
