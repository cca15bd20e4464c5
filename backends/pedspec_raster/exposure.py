"""The camera model's passes over a picture on the device. `pedspec.backend.exposure` says what each does."""

import math
from typing import Self

import cv2
import numpy as np

from pedspec.backend.exposure import BLOCK_PX, BURNT, Exposure, Response
from pedspec.model.arrays import Array, Bools, Floats, Image
from pedspec_raster.device import Device, DeviceFailure
from pedspec_raster.programs import Canvas, Uniforms, shrunk

_REACHES = (1, 2, 3, 4, 6, 9, 15, 31)  # of the blurs that are linked, since each takes time to link
_MOST_NOISE = 128  # grey levels. A byte holds the root of a share of this
_TABLE_STEPS = 64
_DENOISING_PX = 1.4
_BLOTCH_STEPS = 16


class DeviceExposure:
    def __init__(self, device: Device, canvas: Canvas) -> None:
        self._device, self._canvas, self.size_px = device, canvas, canvas.size
        self._thumbnail: tuple[Canvas, Image] | None = None

    @classmethod
    def of(cls, device: Device, coded: Image) -> Self:
        with device.current():
            device.require_size((coded.shape[1], len(coded)), "A picture is", "Lower the camera's size.")
            return cls(device, _uploaded(device, cv2.cvtColor(coded, cv2.COLOR_RGB2RGBA)))

    def read(self) -> Image:
        with self._device.current():
            pixels = self._canvas.read()
            if not pixels[-1, -1, 3]:  # a device that is lost may say nothing, and hand back nothing
                raise DeviceFailure("it returned no picture")
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), np.uint8)

    def thumbnail(self) -> Image:
        if not self._thumbnail:
            with self._device.current():
                canvas = self._drawn("thumbnail", {}, shrink=BLOCK_PX)
                self._thumbnail = canvas, canvas.read()
        return self._thumbnail[1]

    def block_means(self, table: Floats) -> Floats:
        least, highest = int(np.count_nonzero(table <= 0)), self.thumbnail()[..., 3]
        if highest.max() < least:
            return np.zeros((*highest.shape, 3), np.float32)
        assert self._thumbnail
        with self._device.current():
            steps = np.rint(table * _TABLE_STEPS).clip(0, 2**16 - 1).astype("<u2")
            inputs = {"table": self._upload(steps.view(np.uint8).reshape(1, 256, 2)), "layer": self._thumbnail[0]}
            uniforms = {"least": (least - 0.5) / 255, "table_step": 1 / _TABLE_STEPS}
            return self._drawn("block_means", uniforms, inputs=inputs, shrink=BLOCK_PX, dtype="f4").read()[..., :3]

    def blank(self, size_px: tuple[int, int]) -> Exposure:
        with self._device.current():
            self._device.require_size(size_px, "A picture is", "Lower the camera's size.")
            return self._with(self._device.canvas(size_px))

    def paste(self, view: Exposure, corner_px: tuple[int, int], sources: Floats) -> None:
        assert isinstance(view, DeviceExposure), "both are on one device"
        self._thumbnail = None
        with self._device.current():
            inputs = {"layer": self._upload(sources)}
            self._canvas.framebuffer.viewport = (*corner_px, *inputs["layer"].size)
            view._draw(self._canvas, "remap", {"corner": np.array(corner_px)}, inputs)
            self._canvas.framebuffer.viewport = (0, 0, *self.size_px)

    def covered(self, cover: Image, top: Floats, bottom: Floats) -> Exposure:
        with self._device.current():
            return self._with(
                self._drawn("drops", {"top": top, "bottom": bottom}, inputs={"layer": self._upload(cover)})
            )

    def burnt_out(self, blocks: Bools) -> Exposure:
        with self._device.current():
            inputs = {"layer": self._upload(blocks * np.uint8(255))}
            return self._with(self._drawn("burnt_out", {}, f"BURNT {BURNT}.5", inputs=inputs))

    def blurred(self, across: Floats, down: Floats) -> Exposure:
        with self._device.current():
            return self._blurred(across, down)

    def developed(self, response: Response, shrink: int = 1) -> Exposure:
        with self._device.current():
            inputs = self._response_inputs(response)
            if response.sharpening:
                inputs["soft"] = self._developed(response, inputs, 2, noisy=False)._softened(response.sharpening_px)
            return self._developed(response, inputs, shrink, noisy=True)

    def denoised(self, strength: float, blotches: Floats) -> Exposure:
        with self._device.current():
            coded = cv2.cvtColor(cv2.convertScaleAbs(blotches, alpha=_BLOTCH_STEPS, beta=128), cv2.COLOR_RGB2RGBA)
            halved = self._with(self._drawn("halve", {}, shrink=2))
            inputs = {"soft": halved._softened(_DENOISING_PX), "layer": self._upload(coded)}
            uniforms = {"strength": strength, "blotch_levels": 1 / _BLOTCH_STEPS}
            return self._with(self._drawn("denoise", uniforms, inputs=inputs))

    def _blurred(self, across: Floats, down: Floats) -> Self:
        blurred = self
        for axis, kernel in (("ivec2(1, 0)", across), ("ivec2(0, 1)", down)):
            if len(kernel) > 1:
                weights, half = np.zeros(32), kernel[len(kernel) // 2 :]
                weights[: len(half)] = half
                reach = next(each for each in _REACHES if each >= len(half) - 1)
                uniforms = {"near_weights": weights[:16], "far_weights": weights[16:]}
                blurred = self._with(blurred._drawn("kernel", uniforms, f"AXIS {axis}", f"REACH {reach}"))
        return blurred

    def _softened(self, whole_px: float) -> Canvas:
        """Of a picture at half size: blurred so that it is a Gaussian this wide once it is enlarged again."""
        deviation = math.sqrt(max(whole_px**2 - 1, 1)) / 2  # halving and enlarging blur by a pixel
        kernel = np.asarray(cv2.getGaussianKernel(2 * round(2.4 * deviation) + 1, deviation), float).ravel()
        return self._blurred(kernel, kernel)._canvas

    def _response_inputs(self, response: Response) -> dict[str, Canvas]:
        columns, rows = shrunk(self.size_px, BLOCK_PX)
        bloom, glass = np.zeros((2, rows, columns, 4), np.uint8)  # their alphas are what is hidden, and stray light
        if response.bloom is not None:
            bloom[..., :3] = response.bloom
        if response.stray is not None:
            glass[..., 3] = response.stray
        if response.glass:
            bloom[..., 3], glass[..., :3] = 255 - response.glass[0], response.glass[1]
        noise = np.zeros(256) if response.noise is None else 255 * np.sqrt(response.noise / _MOST_NOISE)
        table = np.rint(np.column_stack([response.tones, noise])).clip(0, 255).astype(np.uint8)
        layers = {"layer": bloom, "table": table[None]}
        if response.glass or response.stray is not None:
            layers["glass"] = glass
        return {sampler: self._upload(values) for sampler, values in layers.items()}

    def _developed(self, response: Response, inputs: dict[str, Canvas], shrink: int, noisy: bool) -> Self:
        cases = {"SHRUNK": shrink > 1, "SHARPENING": "soft" in inputs, "GLASS": "glass" in inputs}
        uniforms = {name: getattr(response, name) for name in ("vignette", "mixing", "sharpening", "seed")}
        uniforms |= {"shrink": shrink, "most_noise": noisy * _MOST_NOISE / 255}
        return self._with(self._drawn("develop", uniforms, *filter(cases.get, cases), inputs=inputs, shrink=shrink))

    def _drawn(
        self,
        shader: str,
        uniforms: Uniforms,
        *defines: str,
        inputs: dict[str, Canvas] | None = None,
        shrink: int = 1,
        dtype: str = "f1",
    ) -> Canvas:
        target = self._device.canvas(shrunk(self.size_px, shrink), dtype=dtype)
        self._draw(target, shader, uniforms, inputs or {}, *defines)
        return target

    def _draw(self, target: Canvas, shader: str, uniforms: Uniforms, inputs: dict[str, Canvas], *defines: str) -> None:
        for sampler, canvas in {"source": self._canvas, **inputs}.items():
            canvas.bind(sampler)
        target.begin()
        uniforms = {**uniforms, "size": np.array(self.size_px)}
        self._device.programs.cover(f"camera/pixels camera/{shader}.frag", uniforms, f"BLOCK {BLOCK_PX}", *defines)

    def _upload(self, values: Array) -> Canvas:
        return _uploaded(self._device, values)

    def _with(self, canvas: Canvas) -> Self:
        return type(self)(self._device, canvas)


def _uploaded(device: Device, values: Array) -> Canvas:
    """From (height, width) or (height, width, components), of bytes or of float32."""
    height, width, components = np.atleast_3d(values).shape
    canvas = device.canvas((width, height), components, f"f{values.itemsize}")
    canvas.texture.write(np.ascontiguousarray(values))
    return canvas
