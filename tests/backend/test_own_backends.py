"""pedspec's own backends, held to the contracts that anybody's is."""

import pedspec_anny
import pedspec_cycles
import pedspec_numba
import pedspec_painted
import pedspec_raster
import pedspec_second
import pedspec_stylegan2
import pedspec_yolo
from pedspec.backend.contract.asset import AssetContract
from pedspec.backend.contract.camera import CameraContract
from pedspec.backend.contract.detector import DetectorContract
from pedspec.backend.contract.rays import RaysContract
from pedspec.backend.contract.texture import TextureContract

SMALL_RUN = {"width": 0.06, "epochs": 2, "batch": 2, "device": "cpu", "precision": "float32"}


class TestSecond(DetectorContract):
    backend = pedspec_second.BACKEND
    options = SMALL_RUN | {"range": [8, -3.2, -0.4, 14.4, 3.2, 2.0], "min_score": 0.001}
    learning = options | {"steps": 100, "lr": 0.02, "augment": False}


class TestYolo(DetectorContract):
    backend = pedspec_yolo.BACKEND
    options = SMALL_RUN | {"model": "yolov7-tiny", "size": 64, "min_score": 0}
    learning = options | {"steps": 300, "width": 0.125, "size": 128, "batch": 1, "lr": 0.01}
    learning |= {"augment": "none", "warmup_epochs": 0}


class TestPainted(TextureContract):
    backend = pedspec_painted.BACKEND


class TestStyleGan2(TextureContract):
    backend = pedspec_stylegan2.BACKEND


class TestAnny(AssetContract):
    backend = pedspec_anny.BACKEND


class TestNumba(RaysContract):
    backend = pedspec_numba.BACKEND


class TestRaster(CameraContract):
    backend = pedspec_raster.BACKEND


class TestCycles(CameraContract):
    backend = pedspec_cycles.BACKEND
