"""How old a texture looks within its age group, which the annotator's labels do not tell."""

from collections.abc import Iterable

import cv2
import numpy as np
from sklearn.linear_model import Ridge

from pedspec.backend.face_layout import REGIONS
from pedspec.model.arrays import Floats, Image
from pedspec.model.spec import AGE_YEARS
from pedspec_stylegan2.control.directions import LEAST_EXAMPLES
from pedspec_stylegan2.folder import resized

_SIZE, _CELLS = 128, 12


def age_features(textures: Iterable[Image]) -> Floats:
    """(N, features): the shading and the fine contrast of each part of the face, whatever its skin tone."""
    rows = []
    for texture in textures:
        grey = cv2.cvtColor(resized(texture, _SIZE), cv2.COLOR_RGB2GRAY)
        face = np.log1p(grey[REGIONS["face"].slices(_SIZE)], dtype=np.float32)
        maps = np.dstack([face - face.mean(), np.abs(cv2.Laplacian(face, cv2.CV_32F))])
        rows.append(cv2.resize(maps, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA).ravel())
    return np.array(rows)


def apparent_years(known: Floats, years: Floats, features: Floats) -> Floats:
    """(N, age groups): each face's age if it is of that group, as learnt from `known` features and their `years`."""
    groups = np.digitize(years, [first for first, _ in AGE_YEARS.values()][1:])
    guesses = np.zeros((len(features), len(AGE_YEARS)))
    for group in range(len(AGE_YEARS)):
        if (own := groups == group).sum() >= LEAST_EXAMPLES:
            guesses[:, group] = Ridge(alpha=0.3).fit(known[own], years[own]).predict(features)
    return guesses
