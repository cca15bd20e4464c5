"""The high-fidelity camera backend: Blender's path tracer, in a process of its own."""

import os

from pedspec.backend.declaration import RENDER_DEVICE, Backend

PYTHON_VARIABLE = "PEDSPEC_BPY_PYTHON"  # names another Python that has bpy

BACKEND = Backend(
    name="cycles",
    kind="camera",
    version="1",
    factory="pedspec_cycles.renderer:Renderer",
    licence="Apache-2.0",
    options={
        "device": RENDER_DEVICE,
        "samples": {
            "description": "Light paths for each pixel.",
            "type": "integer",
            "minimum": 1,
            "maximum": 65536,
            "default": 8,
        },
        "bounces": {
            "description": "How often light may pass from one surface to another.",
            "type": "integer",
            "minimum": 0,
            "maximum": 32,
            "default": 2,
        },
        "denoise": {
            "description": "The denoiser's grade. `none` leaves the samples as they fall.",
            "enum": ["none", "fast", "balanced", "best"],
            "default": "balanced",
        },
    },
    capabilities={
        "time": ("day", "dusk", "low_sun", "night"),
        "weather": ("clear", "overcast", "rain", "fog", "snow"),
    },
    gpu=True,
    requires=() if os.environ.get(PYTHON_VARIABLE) else ("bpy",),
    extra="cycles",
    seconds_a_megapixel=20,
    install_hint=f"In Python 3.11, run: pip install 'bpy==5.0.*' (name another Python in {PYTHON_VARIABLE})",
)
