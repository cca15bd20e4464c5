"""A headless OpenGL context on the device that the spec asks for."""

import os
import sys
from collections.abc import Iterator
from typing import Any

import moderngl

from pedspec.errors import PedspecError
from pedspec_raster.cuda import egl_order
from pedspec_raster.nvidia import graphics_remedy

_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
_MAX_EGL_DEVICES = 16
_EGL_BAD_ALLOC = "(0x3003)"
RESUMING = "Compile again to resume. Fewer --jobs need less of its memory, and render.device can be set to cpu."
_INSTALL = "On Debian or Ubuntu, run: sudo apt-get install libegl1 libgl1 libgl1-mesa-dri"


def open_context(wanted: str, threads: int) -> tuple[moderngl.Context, str]:
    """A context for `wanted` (auto, gpu or cpu), and its device's model and driver."""
    # Mesa reads this when it loads. With 0 it draws on the calling thread.
    os.environ["LP_NUM_THREADS"] = str(threads if threads > 1 else 0)
    failures: list[str] = []
    found: list[str] = []
    for on_cpu in {"auto": (False, True), "gpu": (False,), "cpu": (True,)}[wanted]:
        for context in _contexts(failures):
            name = context.info["GL_RENDERER"]
            if any(word in name.lower() for word in _SOFTWARE) == on_cpu:
                # As in "4.5 (Core Profile) Mesa 22.3.6". Another driver may draw other pixels.
                driver = context.info["GL_VERSION"].replace(" (Core Profile)", "").partition(" ")[2]
                return context, f"{name.split(' (')[0]}, {driver} (CPU)" if on_cpu else f"{name}, {driver}"
            found.append(name)
            context.release()
        if any(_EGL_BAD_ALLOC in failure for failure in failures):  # the CPU would draw other pixels, far more slowly
            raise PedspecError(f"The device that draws the pictures ran out of memory as it started.\n{RESUMING}")
    if found:
        remedy = (wanted == "gpu" and graphics_remedy()) or "Install that device's OpenGL driver."
        raise PedspecError(
            f"render.device is {wanted}, but OpenGL offers only {', '.join(found)}.\n"
            f"{remedy} Or set render.device to auto."
        )
    raise PedspecError(f"The raster backend could not start OpenGL 3.3 ({failures[0]}).\n{_INSTALL}")


def _contexts(failures: list[str]) -> Iterator[moderngl.Context]:
    """A context on each device that opens. Why the others did not is added to `failures`."""
    # Named libraries spare a search through ldconfig, and need no -dev packages.
    egl = {"backend": "egl", "libegl": "libEGL.so.1", "libgl": "libGL.so.1"}
    devices: list[dict[str, Any]] = [{**egl, "device_index": index} for index in egl_order(_MAX_EGL_DEVICES)]
    for settings in devices if sys.platform == "linux" else [{}]:
        try:
            context = moderngl.create_context(require=330, standalone=True, **settings)
        except Exception as error:  # glcontext raises nothing narrower
            failures.append(str(error))
        else:
            yield context
