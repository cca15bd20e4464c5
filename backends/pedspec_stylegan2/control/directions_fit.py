"""Learn the directions from annotated samples: a linear SVM for each label, and a regression for the skin's colour."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

from pedspec.backend.face_tone import angles_deg
from pedspec.model.arrays import Bools, Floats
from pedspec_stylegan2.control.directions import LEAST_EXAMPLES, Directions

_SVM_CS = (0.001, 0.01, 0.1, 1.0)
_STYLES = 3


def fit_directions(mean: Floats, w: Floats, labels: Bools, colours: Floats) -> Directions:
    """From (N, w) latents, the annotator's (N, labels) answers and the (N, 3) CIELAB colours measured on their skin.

    The fit is made where w has the same spread along every axis. A normal there is a direction along which faces
    really vary; in w as it stands, it can point where the generator has never been.
    """
    variances, axes = np.linalg.eigh(np.cov(w.T))
    spreads = np.sqrt(variances.clip(0) + 0.02 * variances.mean())
    whitened = (w - mean) @ axes / spreads
    boundaries = [_boundary(whitened, column) for column in labels.T]
    regression = Ridge(alpha=1.0).fit(whitened, colours)
    normals = np.vstack([*(normal for normal, _ in boundaries), regression.coef_])
    offsets = np.append([offset for _, offset in boundaries], regression.intercept_)
    styles = np.array([[_styles(whitened[column == side]) for side in (False, True)] for column in labels.T])
    errors_deg = angles_deg(regression.predict(whitened)) - angles_deg(colours)
    return Directions(
        mean=mean,
        normals=normals / spreads @ axes.T,
        offsets=offsets,
        steps=normals * spreads @ axes.T,
        styles=(styles * spreads @ axes.T).astype(np.float32),
        labels=labels,
        depths=(whitened @ normals.T + offsets)[:, : len(boundaries)].astype(np.float32),
        colours=colours.astype(np.float32),
        angle_error_deg=errors_deg.std(keepdims=True),
    )


def _styles(members: Floats) -> Floats:
    """(styles, w): the axes along which these samples vary far more than all do, each as long as that excess."""
    if len(members) < LEAST_EXAMPLES:
        return np.zeros((_STYLES, members.shape[1]))
    variances, axes = np.linalg.eigh(np.cov(members.T))
    # By chance alone, a few samples in many dimensions show variances up to the Marchenko-Pastur bound.
    by_chance = (1 + np.sqrt(variances.sum() / len(members))) ** 2
    excess = np.where(variances > 2 * by_chance, variances - 1, 0)
    return (axes * np.sqrt(excess)).T[-_STYLES:]


def _boundary(whitened: Floats, has: Bools) -> tuple[Floats, float]:
    """A unit normal and an offset."""
    if min(has.sum(), (~has).sum()) < LEAST_EXAMPLES:
        # Every latent lies far on the one side that the generator draws.
        return np.zeros(whitened.shape[1]), 10.0 if has.mean() > 0.5 else -10.0
    svm = LinearSVC(class_weight="balanced", dual=False, intercept_scaling=10)
    svm = GridSearchCV(svm, {"C": _SVM_CS}, scoring="balanced_accuracy", cv=3).fit(whitened, has).best_estimator_
    length = np.linalg.norm(svm.coef_)
    return svm.coef_[0] / length, svm.intercept_[0] / length
