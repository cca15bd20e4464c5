"""3x3 convolutions for inference on a CPU, through oneDNN, with their weights rearranged once.

Each takes (rows + 2, columns + 2, inputs) features, whose border is their surroundings, and returns
(rows, columns, outputs), or twice the rows and columns if it doubles.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from pedspec_stylegan2.network.layers import low_pass

Kernel = Callable[[Tensor], Tensor]

_onednn = torch.ops.mkldnn
_ONE, _ZERO, _TWO = [1, 1], [0, 0], [2, 2]
_PLAIN: tuple[str, list[float], str] = ("none", [], "")

# Below these, Winograd's transforms and its larger weights cost more than it saves.
_WINOGRAD_CHANNELS = 128
_WINOGRAD_RESOLUTION = 16
# F(4x4, 3x3) of Lavin and Gray (2016), at the points 0, 1, -1, 2, -2 and infinity.
_FROM_INPUT = torch.tensor(
    [
        [4.0, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_FROM_WEIGHT = torch.tensor([[6.0, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
_TO_OUTPUT = torch.tensor([[1.0, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]])


def kernel_for(weight: Tensor, up: bool, rows: int, columns: int) -> Kernel:
    """The quickest way to apply (outputs, inputs, 3, 3) weights to strips of this many input rows and columns."""
    if up:
        return _doubling(weight, rows, columns)
    if len(weight) >= _WINOGRAD_CHANNELS and columns >= _WINOGRAD_RESOLUTION:
        return _winograd(weight, rows, columns)
    return _direct(weight, [1, weight.shape[1], rows + 2, columns + 2])


def _as_batch(x: Tensor) -> Tensor:
    return x[None].permute(0, 3, 1, 2)


def _direct(weight: Tensor, size: list[int], groups: int = 1) -> Kernel:
    packed = _onednn._reorder_convolution_weight(weight, _ZERO, _ONE, _ONE, groups, size)
    convolve = _onednn._convolution_pointwise.default
    return lambda x: convolve(_as_batch(x), packed, None, _ZERO, _ONE, _ONE, groups, *_PLAIN)[0].permute(1, 2, 0)


def _doubling(weight: Tensor, rows: int, columns: int) -> Kernel:
    outputs, inputs = weight.shape[:2]
    packed = _onednn._reorder_convolution_transpose_weight(
        weight.transpose(0, 1).contiguous(), _ONE, _ZERO, _TWO, _ONE, 1, [1, inputs, rows + 2, columns + 2]
    )
    spread = _onednn._convolution_transpose_pointwise.default
    blur = _direct(low_pass(outputs, 4.0, weight), [1, outputs, 2 * rows + 3, 2 * columns + 3], groups=outputs)
    return lambda x: blur(spread(_as_batch(x), packed, None, _ONE, _ZERO, _TWO, _ONE, 1, *_PLAIN)[0].permute(1, 2, 0))


def _winograd(weight: Tensor, rows: int, columns: int) -> Kernel:
    """Each 4x4 tile takes 36 multiplications for a pair of channels, in place of 144."""
    down, across, channels = rows // 4, columns // 4, len(weight)
    transformed = torch.einsum("ai,bj,ocij->aboc", _FROM_WEIGHT, _FROM_WEIGHT, weight).flatten(0, 1)
    packed = [_onednn._reorder_linear_weight(matrix.contiguous(), down * across) for matrix in transformed]
    from_input, to_output = _FROM_INPUT, _TO_OUTPUT

    def convolve(x: Tensor) -> Tensor:
        half = from_input @ x.flatten(1).unfold(0, 6, 4).mT  # (down, 6, (columns + 2) * channels)
        tiles = half.unflatten(2, (columns + 2, channels)).unfold(2, 6, 4).permute(1, 4, 0, 2, 3)
        points = (from_input @ tiles.reshape(6, 6, -1)).view(36, down * across, channels)
        for point, matrix in zip(points, packed, strict=True):
            point.copy_(_onednn._linear_pointwise(point, matrix, None, *_PLAIN))
        half = to_output @ points.view(6, -1)  # (4, 6 * down * across * channels)
        whole = (to_output @ half.view(4, 6, -1)).view(4, 4, down, across, channels)
        return whole.permute(2, 0, 3, 1, 4).reshape(rows, columns, channels)

    return convolve
