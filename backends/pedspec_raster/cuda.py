"""Which EGL device is the GPU that a scheduler gave this process.

Ray and SLURM say which in CUDA_VISIBLE_DEVICES. EGL lists every GPU regardless, and in an order of its own.
"""

import os
from ctypes import CDLL, CFUNCTYPE, byref, c_char_p, c_int, c_ssize_t, c_uint, c_void_p

_EGL_CUDA_DEVICE_NV = 0x323A


def egl_order(most: int) -> list[int]:
    """The indices of EGL devices to try, that of CUDA's first device before the others."""
    numbers = cuda_numbers(most) if os.environ.get("CUDA_VISIBLE_DEVICES") else {}
    return sorted(range(most), key=lambda index: numbers.get(index) != 0)


def cuda_numbers(most: int) -> dict[int, int]:
    """CUDA's number for each EGL device that it may use, by the device's index."""
    try:
        find = CFUNCTYPE(c_void_p, c_char_p)(("eglGetProcAddress", CDLL("libEGL.so.1")))
    except OSError:  # opening a context will say so
        return {}
    listing, attribute = find(b"eglQueryDevicesEXT"), find(b"eglQueryDeviceAttribEXT")
    if not (listing and attribute):
        return {}
    devices, count, number = (c_void_p * most)(), c_int(), c_ssize_t()
    CFUNCTYPE(c_uint, c_int, c_void_p, c_void_p)(listing)(most, devices, byref(count))
    ask = CFUNCTYPE(c_uint, c_void_p, c_int, c_void_p)(attribute)
    return {
        index: number.value
        for index, device in enumerate(devices[: count.value])
        if ask(device, _EGL_CUDA_DEVICE_NV, byref(number))
    }
