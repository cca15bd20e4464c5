"""Cycles' device and settings."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import bpy

_GPU_KINDS = ("OPTIX", "CUDA", "HIP", "METAL", "ONEAPI")
# The network, and whether the albedo and normals that guide it are themselves denoised first.
_DENOISERS = {"fast": ("FAST", "FAST"), "balanced": ("BALANCED", "FAST"), "best": ("HIGH", "ACCURATE")}


def take_gpu() -> str | None:
    """Choose the first GPU that Cycles can use, and name it."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    for kind in _GPU_KINDS:
        with suppress(TypeError):  # this build has no such kind
            preferences.compute_device_type = kind
            found = [device for device in preferences.get_devices_for_type(kind) if device.type == kind]
            if found:
                for device in preferences.devices:
                    device.use = device.id == found[0].id
                bpy.context.scene.cycles.device = "GPU"
                bpy.context.scene.cycles.denoising_use_gpu = True
                return f"{found[0].name} ({kind})"
    preferences.compute_device_type = "NONE"
    return None


def configure(options: Mapping[str, Any], threads: int) -> None:
    scene = bpy.context.scene
    render, cycles = scene.render, scene.cycles
    render.engine = "CYCLES"
    render.threads_mode, render.threads = "FIXED", threads
    render.use_persistent_data = True
    render.use_compositing = render.use_sequencer = False
    render.image_settings.file_format = "OPEN_EXR"
    render.image_settings.exr_codec = "NONE"

    cycles.samples = options["samples"]
    cycles.use_adaptive_sampling = False
    cycles.sampling_pattern = "BLUE_NOISE"
    cycles.pixel_filter_type = "BOX"  # the renderer spreads it afterwards
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = options["bounces"]
    cycles.caustics_reflective = cycles.caustics_refractive = False
    cycles.sample_clamp_indirect = 10
    cycles.use_denoising = options["denoise"] != "none"
    if cycles.use_denoising:
        cycles.denoiser = "OPENIMAGEDENOISE"
        cycles.denoising_quality, cycles.denoising_prefilter = _DENOISERS[options["denoise"]]
