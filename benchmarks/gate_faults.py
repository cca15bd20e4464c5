"""Faults to inject into face textures, and real textures moved to other skin tones."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from pedspec.backend.face_layout import skin_color
from pedspec.model.arrays import Floats, Image
from pedspec_painted.shapes import blurred, ramp

Fault = Callable[[Image, Generator], Image]


def _bytes(pixels: Floats | Image) -> Image:
    return pixels.round().clip(0, 255).astype(np.uint8)


def _axes(texture: Image) -> tuple[Floats, Floats]:
    centres = (np.arange(len(texture)) + 0.5) / len(texture)
    return centres[None, :, None], centres[:, None, None]


def _face(texture: Image) -> Floats:
    x, y = _axes(texture)
    return ramp(1 - np.hypot((x - 0.5) / 0.3, (y - 0.43) / 0.31), 0.1)


def tint(texture: Image, rng: Generator) -> Image:
    """Red or blue gains 15 to 40% or 20 to 50 levels on the other channels: everywhere, or on the face alone."""
    direction = np.eye(3)[rng.choice([0, 2])] - rng.uniform(0, 0.5)
    change = texture * rng.uniform(0.15, 0.4) if rng.random() < 0.5 else rng.uniform(20, 50)
    return _bytes(texture + change * direction * (_face(texture) if rng.random() < 0.25 else 1))


def shadow(texture: Image, rng: Generator) -> Image:
    """One side loses 25 to 55%, behind an edge that is sharp or as wide as the face: everywhere, or on the face."""
    x, _ = _axes(texture)
    side = ramp(rng.choice([-1, 1]) * (x - 0.5) - rng.uniform(0, 0.08), rng.uniform(0.005, 0.25))
    return _bytes(texture * (1 - rng.uniform(0.25, 0.55) * side * (_face(texture) if rng.random() < 0.3 else 1)))


def neck_mismatch(texture: Image, rng: Generator) -> Image:
    """Below the jaw, the skin is 20 to 45% darker or lighter, or one channel is 15 to 30% off."""
    _, y = _axes(texture)
    change = rng.uniform(0.2, 0.45) if rng.random() < 0.6 else np.eye(3)[rng.integers(3)] * rng.uniform(0.15, 0.3)
    neck = ramp(y - rng.uniform(0.71, 0.76), rng.uniform(0.002, 0.04))
    return _bytes(texture * (1 + rng.choice([-1, 1]) * change * neck))


def _blotch(color: Callable[[Floats, Generator], Floats]) -> Fault:
    def inject(texture: Image, rng: Generator) -> Image:
        """An ellipse or a rectangle 5 to 16% of the texture wide, sharp or soft, anywhere on the face."""
        x, y = _axes(texture)
        angle, distance = rng.uniform(0, 2 * np.pi), np.sqrt(rng.random())
        radius = rng.uniform(0.025, 0.08)
        across = np.abs(x - 0.5 - 0.23 * distance * np.cos(angle)) / (radius * rng.uniform(0.8, 1.25))
        down = np.abs(y - 0.44 - 0.25 * distance * np.sin(angle)) / radius
        outward = np.hypot(across, down) if rng.random() < 0.7 else np.maximum(across, down)
        opacity = rng.uniform(0.8, 1) * ramp(1 - outward, rng.uniform(0.02, 0.5))
        return _bytes(texture + (color(skin_color(texture), rng) - texture) * opacity)

    return inject


def _vivid(skin: Floats, rng: Generator) -> Floats:
    while np.linalg.norm((color := rng.uniform(0, 255, 3)) - skin) < 70:
        pass
    return color


def _skin_like(skin: Floats, rng: Generator) -> Floats:
    """Skin that is 25 to 40% darker or lighter, or that much redder, yellower or greyer."""
    directions = np.array([(-1, -1, -1), (1, 1, 1), (0.2, -0.8, -0.7), (0.2, 0.2, -1), (-0.7, -0.2, 0.3)])
    return (skin * (1 + rng.uniform(0.25, 0.4) * directions[rng.integers(len(directions))])).clip(0, 255)


FAULTS: dict[str, Fault] = {
    "tint": tint,
    "shadow": shadow,
    "neck": neck_mismatch,
    "dark blotch": _blotch(lambda skin, rng: skin * rng.uniform(0.05, 0.5)),
    "light blotch": _blotch(lambda skin, rng: skin + (255 - skin) * rng.uniform(0.6, 1)),
    "vivid blotch": _blotch(_vivid),
    "skin blotch": _blotch(_skin_like),
}


def retoned(texture: Image, color: Floats, rng: Generator) -> Image:
    """A real texture with this skin colour: perhaps mirrored, perhaps a JPEG, graded as a whole or on its skin."""
    size = len(texture)
    is_skin = (texture[..., 0] > 110) & (_axes(texture)[1][..., 0] > 0.12)
    is_skin[: size // 6, : size // 5] = is_skin[: size // 6, -size // 5 :] = False
    is_skin[int(0.25 * size) :, int(0.26 * size) : int(0.74 * size)] = True
    where = blurred(is_skin.astype(np.float32), size / 256)[..., None] if rng.random() < 0.6 else 1
    result = _bytes(texture * (1 + (color / skin_color(texture) - 1) * where))[:, :: rng.choice([-1, 1])]
    return as_jpeg(result, int(rng.integers(70, 96))) if rng.random() < 0.5 else np.ascontiguousarray(result)


def as_jpeg(texture: Image, quality: int) -> Image:
    encoded = cv2.imencode(".jpg", texture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))[..., ::-1].astype(np.uint8)
