"""The choice of a device, among EGL devices that only have names."""

from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import pedspec
import pedspec_raster
from pedspec.backend import registry
from pedspec.cli import main
from pedspec.errors import PedspecError
from pedspec_raster import context, cuda, nvidia

MESA, A100, T4 = "llvmpipe (LLVM 15.0.6, 256 bits)", "NVIDIA A100/PCIe/SSE2", "Tesla T4/PCIe/SSE2"
FULL = object()  # a GPU whose memory is all taken
REMEDY = "NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics"


@pytest.fixture(autouse=True)
def dev(tmp_path, monkeypatch):
    """Stands for /dev."""
    monkeypatch.setattr(nvidia, "_DEVICES", tmp_path)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("LP_NUM_THREADS", "0")
    return tmp_path


@pytest.fixture
def chosen(monkeypatch):
    def choose(wanted, *names):
        def create(device_index, **_):
            if device_index >= len(names) or names[device_index] is None:
                raise Exception("eglInitialize failed")
            if names[device_index] is FULL:
                raise Exception("eglCreateContext failed (0x3003)")
            info = {"GL_RENDERER": names[device_index], "GL_VERSION": "3.3.0 Driver 1.2"}
            return SimpleNamespace(info=info, release=lambda: None)

        monkeypatch.setattr(context.moderngl, "create_context", create)
        return context.open_context(wanted, 1)[1]

    return choose


def test_a_gpu_is_taken_wherever_egl_lists_it_unless_the_cpu_is_asked_for(chosen):
    assert chosen("auto", MESA, None, A100) == chosen("gpu", MESA, A100) == f"{A100}, Driver 1.2"
    assert chosen("cpu", A100, MESA) == chosen("auto", None, MESA) == "llvmpipe, Driver 1.2 (CPU)"


def test_a_gpu_without_room_for_a_context_is_an_error_and_not_left_for_the_cpu(chosen):
    for wanted in ("auto", "gpu"):
        with pytest.raises(PedspecError, match=r"ran out of memory as it started.\nCompile again to resume"):
            chosen(wanted, FULL, MESA)
    assert chosen("cpu", FULL, MESA).endswith("(CPU)")
    assert chosen("auto", FULL, T4, MESA).startswith(T4)


def test_the_gpu_that_a_scheduler_gave_is_taken(chosen, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    monkeypatch.setattr(cuda, "cuda_numbers", lambda most: {1: 0})
    assert chosen("auto", A100, T4, MESA) == f"{T4}, Driver 1.2"


def test_asking_for_a_gpu_without_its_graphics_driver_gives_the_remedy(chosen, dev):
    (dev / "nvidia3").touch()
    with pytest.raises(PedspecError, match=REMEDY):
        chosen("gpu", MESA)


def test_only_a_gpu_that_goes_unused_by_accident_is_warned_of(dev, monkeypatch):
    warning = pedspec_raster.BACKEND.device_warning
    assert not warning({"device": "auto"}, "llvmpipe (CPU)")
    (dev / "nvidia0").touch()
    assert REMEDY in warning({"device": "auto"}, "llvmpipe (CPU)")
    assert not warning({"device": "cpu"}, "llvmpipe (CPU)") and not warning({"device": "auto"}, A100)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert not warning({"device": "auto"}, "llvmpipe (CPU)")


def test_a_compile_that_draws_gives_the_remedy_once(small, warm_cache, dev, caplog):
    (dev / "nvidia0").touch()
    overrides = ["splits.train.frames=1", "splits.val.frames=1", "render.supersampling=1"]
    result = pedspec.compile(small.spec, dev / "out", overrides=overrides, jobs=1)
    assert caplog.text.count(REMEDY) == result.devices["camera"].endswith("(CPU)")


def test_doctor_gives_the_remedy(dev, monkeypatch):
    (dev / "nvidia0").touch()
    monkeypatch.setattr(registry, "backends", lambda: {"raster": pedspec_raster.BACKEND})
    result = CliRunner().invoke(main, ["doctor"])
    assert result.exit_code == 0 and (REMEDY in result.stdout) == ("(CPU)" in result.stdout)
