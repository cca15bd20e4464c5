"""Each person gets one of the folder's faces that has their age band, sex, beard and skin tone."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import PIL.Image

from pedspec.backend.face_tone import skin_tone
from pedspec.backend.protocols import Face, Setup
from pedspec.errors import InputError
from pedspec.model.arrays import Image
from pedspec.model.identity import Identity
from pedspec.model.spec import AGE_YEARS
from pedspec.streams import stream

_BEARDS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_SEXES = {"female": "female", "f": "female", "male": "male", "m": "male"}


class FolderFaces:
    device = "cpu"

    def __init__(self, setup: Setup) -> None:
        # `doctor` starts every backend with its defaults alone, so the folder is not asked for until it is needed.
        self._options = setup.options
        self._tones: dict[Path, str] = {}

    def faces(self, identities: Sequence[Identity]) -> list[Face]:
        return [Face(self._face(identity)) for identity in identities]

    def _face(self, identity: Identity) -> Image:
        """The first with their skin tone, in an order of their own. Tones are measured only as far as that takes."""
        files = self._files[identity.age, identity.sex, identity.beard]
        for index in stream(identity.seed, "face folder").permutation(len(files)):
            file = files[index]
            if file not in self._tones:
                self._tones[file] = skin_tone(self._read(file))
            if self._tones[file] == identity.skin_tone:
                return self._read(file)
        raise InputError(
            f"{self._options['path']} has no face with age {identity.age}, sex {identity.sex}, beard "
            f"{'yes' if identity.beard else 'no'} and skin_tone {identity.skin_tone}. Add some, or change the quotas."
        )

    def _read(self, file: Path) -> Image:
        try:
            with PIL.Image.open(file) as image:
                return np.array(image.convert("RGB").resize((self._options["size"],) * 2, PIL.Image.Resampling.LANCZOS))
        except OSError as error:
            raise InputError(f"{file} cannot be read as an image: {error.strerror or error}") from None

    @cached_property
    def _files(self) -> dict[tuple[str, str, bool], list[Path]]:
        """By age band, sex and beard; sorted, so that the order of the rows changes nothing."""
        if "path" not in self._options:
            raise InputError("the folder backend needs `path`, as in textures: {backend: folder, path: faces}")
        labels, files = Path(self._options["path"], "labels.csv"), defaultdict(list)
        try:
            rows = csv.DictReader(io.StringIO(labels.read_text("utf-8-sig")), restval="")
        except OSError as error:
            raise InputError(f"{labels}: {error.strerror}") from None
        except UnicodeError as error:
            raise InputError(f"{labels} cannot be read as UTF-8 text: {error}") from None
        for row in rows:
            cells = {name.strip().lower(): value.strip() for name, value in row.items() if name}
            if not any(cells.values()):
                continue
            try:
                years, sex, beard = float(cells["age"]), _SEXES[cells["sex"].lower()], _BEARDS[cells["beard"].lower()]
                file = labels.parent / cells["file"].replace("\\", "/")
            except (KeyError, ValueError):
                example = "Under the heading file,age,sex,beard, a row reads like 0001.png,23.5,female,no"
                raise InputError(f"{labels}:{rows.line_num}: cannot read this row. {example}") from None
            for band, (first, end) in AGE_YEARS.items():
                if first <= years < end:
                    files[band, sex, beard].append(file)
        return defaultdict(list, {kind: sorted(found) for kind, found in files.items()})
