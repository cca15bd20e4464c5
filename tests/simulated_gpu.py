"""A stand-in for CUDA GPUs, so that their branches run on a CPU.

Every tensor stays in the CPU's memory, and only says that it is on a GPU. As with real ones, mixing devices in one
operation is an error, and so is handing such a tensor to numpy. It shows nothing of CUDA's kernels, memory or speed.
"""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

CPU = torch.device("cpu")
_ACROSS_DEVICES = {"copy_", "_has_compatible_shallow_copy_type", "__set__", "backward", "grad"}
_TAKE_CPU_INDICES = {"__getitem__", "__setitem__"}


def _where(tensor):
    return tensor.__dict__.get("on", CPU)


class _Generator(torch.Generator):
    def __new__(cls, device="cpu"):
        generator = super().__new__(cls)
        generator.on = torch.device(device)
        return generator

    def __init__(self, device="cpu"):
        pass

    @property
    def device(self):
        return self.on


class _Devices(TorchFunctionMode):
    def __init__(self, seen):
        super().__init__()
        self.seen = seen

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), dict(kwargs or {})
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, Tensor)]
        device = next((_where(tensor) for tensor in tensors if _where(tensor) != CPU), CPU)
        if name == "__get__" and (attribute := function.__self__.__name__) in ("device", "is_cpu", "is_cuda"):
            return {"device": device, "is_cpu": device == CPU, "is_cuda": device != CPU}[attribute]
        if name in ("_parse_to", "device"):
            return function(*args, **kwargs)
        if name in ("to", "cpu"):
            target, dtype, *_ = (CPU, None) if name == "cpu" else torch._C._nn._parse_to(*args[1:], **kwargs)
            device = _where(args[1]) if args[1:] and isinstance(args[1], Tensor) else target or device
            return self._put(args[0].to(dtype or args[0].dtype, copy=device != _where(args[0])), device)
        if device != CPU:
            if name in ("numpy", "__array__"):
                raise TypeError("can't convert a cuda tensor to numpy")
            strays = [tensor for tensor in tensors if _where(tensor) != device and tensor.ndim]
            if name in _TAKE_CPU_INDICES and _where(args[0]) == device:
                strays = []
            if strays and name not in _ACROSS_DEVICES:
                raise RuntimeError(f"{name} expected all tensors to be on the same device")
        if name == "__set__":
            self._put(args[0], device if function.__self__.__name__ == "data" else _where(args[0]))
        if name == "copy_":
            device = _where(args[0])
        if kwargs.get("device") is not None:
            device, kwargs["device"] = torch.device(kwargs["device"]), CPU
        if (generator := kwargs.get("generator")) and generator.device.type != device.type:
            raise RuntimeError(f"{name} expected a generator on {device.type}")
        result = function(*args, **kwargs)
        if name in ("conv2d", "linear") and device != CPU:
            self.seen.dtypes.add(result.dtype)
        if device != CPU:
            for leaf in tree_leaves(result):
                if isinstance(leaf, Tensor):
                    self._put(leaf, device)
        return result

    def _put(self, tensor, device):
        if device != CPU:
            tensor.on = device = torch.device("cuda", self.seen.current if device.index is None else device.index)
            self.seen.used.add(device.index)
        return tensor


@contextmanager
def simulated_gpus(*models, bfloat16=True):
    """Yields the indices of the GPUs that were `used`, and the `dtypes` that their layers gave."""
    seen, autocast = SimpleNamespace(used=set(), dtypes=set(), current=0), torch.autocast

    def index(device):
        number = getattr(device, "index", device)
        return seen.current if number is None else number

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.cuda, "is_available", lambda: True)
        patch.setattr(torch.accelerator, "current_accelerator", lambda **_: None)  # optimisers ask for its stream
        patch.setattr(torch.cuda, "is_current_stream_capturing", lambda: False)
        patch.setattr(torch.cuda, "is_bf16_supported", lambda **_: bfloat16)
        patch.setattr(torch.cuda, "device_count", lambda: len(models))
        patch.setattr(torch.cuda, "get_device_name", lambda device=None: models[index(device)])
        patch.setattr(torch.cuda, "set_device", lambda device: setattr(seen, "current", index(device)))
        patch.setattr(torch, "autocast", lambda _, *rest, **more: autocast("cpu", *rest, **more))
        patch.setattr(torch, "Generator", _Generator)
        with _Devices(seen):
            yield seen
