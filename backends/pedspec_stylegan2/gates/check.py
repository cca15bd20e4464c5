"""Run the gates over a folder of textures."""

from pathlib import Path
from typing import NotRequired, TypedDict

from pedspec.errors import InputError
from pedspec_stylegan2.folder import read_texture, texture_paths
from pedspec_stylegan2.gates.gates import Anomaly, Gates


class Verdict(TypedDict):
    ok: bool
    failed: list[str]
    error: NotRequired[str]  # why the file could not be judged


def check_folder(
    folder: Path | str, reference: Path | str | None = None, anomaly: Anomaly = "small"
) -> dict[str, Verdict]:
    """A verdict for each texture, by its path within `folder`.

    With a `reference` folder of clean textures, the gates and the `anomaly` model are calibrated on it first.
    """
    folder, reference = Path(folder), Path(reference) if reference else None
    paths = texture_paths(folder)
    gates = Gates.calibrate(map(read_texture, texture_paths(reference)), anomaly) if reference else Gates.default()
    return {path.relative_to(folder).as_posix(): _verdict(path, gates) for path in paths}


def _verdict(path: Path, gates: Gates) -> Verdict:
    try:
        texture = read_texture(path)
    except InputError as error:
        return {"ok": False, "failed": ["unreadable"], "error": str(error)}
    failed = list(gates.failed(texture))
    return {"ok": not failed, "failed": failed}
