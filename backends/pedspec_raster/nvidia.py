"""Noticing an NVIDIA GPU that OpenGL does not offer. The declaration imports this, so it stays light."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_DEVICES = Path("/dev")


def unused_gpu_warning(options: Mapping[str, Any], device: str) -> str | None:
    if options.get("device") == "cpu" or not device.endswith("(CPU)") or not (remedy := graphics_remedy()):
        return None
    return f"Pictures are drawn on the CPU. {remedy} To keep to the CPU, set render.device to cpu."


def graphics_remedy() -> str:
    """For when OpenGL offers no GPU. Empty if this process was given none."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not any(_DEVICES.glob("nvidia[0-9]*")):
        return ""
    return (
        "This machine has an NVIDIA GPU, but not its OpenGL driver. Start a container with "
        "`-e NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics`. Outside one, install the driver's EGL libraries "
        "(libnvidia-gl-<version> on Ubuntu)."
    )
