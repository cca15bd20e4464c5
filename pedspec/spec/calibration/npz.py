"""The small arrays of what `numpy.savez` wrote. `validate` runs where numpy is not installed."""

import ast
import struct
import zipfile
from pathlib import Path
from typing import Any

_MOST_BYTES = 512  # of an array with its header. Larger ones hold the board's corners
_CODES = {"<f8": "d", "<f4": "f", "<i8": "q", "<i4": "i"}


def small_arrays(path: Path) -> dict[str, list[float]]:
    """Each row after row. Arrays of anything but numbers are left out, so nothing is unpickled."""
    arrays = {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.filename.endswith(".npy") and member.file_size <= _MOST_BYTES:
                description, _, data = archive.read(member)[10:].partition(b"\n")
                header: dict[str, Any] = ast.literal_eval(description.decode())
                if code := _CODES.get(str(header["descr"])):
                    values = [value for (value,) in struct.iter_unpack(f"<{code}", data)]
                    rows = header["shape"][0] if header["fortran_order"] else 1
                    arrays[member.filename[:-4]] = [value for row in range(rows) for value in values[row::rows]]
    return arrays
