"""A picture that stays on the device that drew it, and what the camera model has done to it there.

The camera model decides, from a thumbnail, and the device works on the pixels. Light is coded as `rendering` says.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from pedspec.model.arrays import Bools, Floats, Image
    from pedspec.model.light import Lighting
    from pedspec.model.spec import Camera
    from pedspec.model.world import World

BLOCK_PX = 4  # a side of the pixels under one texel of a thumbnail, or of a layer of that size
BURNT = 240  # the code above which a lamp floods the sensor's other colours, and its neighbours


@dataclass(frozen=True, eq=False)
class Response:
    """From light to grey levels, step by step. Its layers have a thumbnail's size."""

    vignette: float  # the share of the code that the corners lose
    stray: Image | None  # a layer of coded light, which is added
    tones: Floats  # (256, 3) each code's grey levels
    mixing: Floats  # (3, 3) of red, green and blue
    bloom: Image | None = None  # a layer of colours, laid on as a screen
    glass: tuple[Image, Image] | None = None  # layers: the share that it lets through, out of 255, and what it adds
    sharpening: float = 0.0
    sharpening_px: float = 0.0  # the standard deviation of the blur that is subtracted
    noise: Floats | None = None  # (256,) each code's standard deviation, in grey levels
    seed: int = 0  # of the noise, in 32 bits


class Exposure(Protocol):
    """No method changes it, except `paste`. Only those that return arrays wait for the device."""

    size_px: tuple[int, int]

    def read(self) -> Image:
        """(height, width, 3)."""

    def thumbnail(self) -> Image:
        """(rows, columns, 4) each block's mean red, green and blue, and the highest code in it."""

    def block_means(self, table: Floats) -> Floats:
        """(rows, columns, 3) each block's mean of a rising (256,) table by code, from 0 to 1,023 in steps of 1/64."""

    def blank(self, size_px: tuple[int, int]) -> Exposure:
        """Another on the same device, to be pasted over."""

    def paste(self, view: Exposure, corner_px: tuple[int, int], sources: Floats) -> None:
        """Fill a rectangle from the (height, width, 2) places in another, with a cubic filter."""

    def covered(self, cover: Image, top: Floats, bottom: Floats) -> Exposure:
        """Behind drops that hide this share of each pixel, out of 255. Their light grows with the row's square."""

    def burnt_out(self, blocks: Bools) -> Exposure:
        """In these blocks, a lamp spills two pixels past its outline, and its core is white."""

    def blurred(self, across: Floats, down: Floats) -> Exposure:
        """By two symmetric kernels of at most 63 weights."""

    def developed(self, response: Response, shrink: int = 1) -> Exposure:
        """As grey levels, with a pixel for each `shrink` by `shrink`."""

    def denoised(self, strength: float, blotches: Floats) -> Exposure:
        """Grey levels with their shadows smeared and drained of colour, and with these (rows, columns, 3) added."""


@runtime_checkable
class CapturingBackend(Protocol):
    """A camera backend that keeps its pictures on its device."""

    @property
    def device(self) -> str:
        """As a `CameraBackend` names it."""

    def capture(self, world: World, lighting: Lighting, views: Sequence[Camera]) -> list[Exposure]:
        """As `expose`. The device may still be drawing when it returns."""

    def hold(self, coded: Image) -> Exposure:
        """Light from elsewhere."""
