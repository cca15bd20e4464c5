"""Learn the directions from annotated samples: a linear SVM for each label, and a regression for the skin's colour."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from pedspec.arrays import Bools, Floats
from pedspec_stylegan2.control.directions import Directions, angles_deg

_LEAST_EXAMPLES = 10
_SVM_C = 0.003
_SURE = 0.99  # the share of the samples beyond a margin that must have the label
_DEPTHS = (0.3, 0.7)  # margins run between these quantiles of the distances of those who have it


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
    normals = np.vstack([*(normal for normal, _, _ in boundaries), regression.coef_])
    errors_deg = angles_deg(regression.predict(whitened)) - angles_deg(colours)
    return Directions(
        mean=mean,
        normals=normals / spreads @ axes.T,
        offsets=np.append([offset for _, offset, _ in boundaries], regression.intercept_),
        steps=normals * spreads @ axes.T,
        margins=np.stack([margins for _, _, margins in boundaries]),
        colours=colours,
        angle_error_deg=errors_deg.std(keepdims=True),
    )


def _boundary(whitened: Floats, has: Bools) -> tuple[Floats, float, Floats]:
    """A unit normal, an offset, and the (2 sides, 2) margins."""
    if min(has.sum(), (~has).sum()) < _LEAST_EXAMPLES:
        # Every latent lies on the one side that the generator draws.
        usual = int(has.mean() > 0.5)
        margins = np.full((2, 2), np.nan)
        margins[usual] = 0
        return np.zeros(whitened.shape[1]), 2.0 * usual - 1, margins
    svm = LinearSVC(C=_SVM_C, class_weight="balanced", dual=False, intercept_scaling=10).fit(whitened, has)
    length = np.linalg.norm(svm.coef_)
    distances = svm.decision_function(whitened) / length
    margins = np.stack([_margins(-distances, ~has), _margins(distances, has)])
    return svm.coef_[0] / length, svm.intercept_[0] / length, margins


def _margins(depths: Floats, members: Bools) -> Floats:
    """As deep as an ordinary member lies, and deeper where the annotator still disagrees with the SVM there."""
    order = np.argsort(-depths)
    agreement = np.cumsum(members[order]) / np.arange(1, len(order) + 1)
    deepest = np.quantile(depths[members], 0.9)
    sure = depths[order][agreement >= _SURE].min(initial=deepest)
    return np.maximum(np.quantile(depths[members], _DEPTHS), max(sure, 0))
