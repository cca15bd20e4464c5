"""The formats that `exports` can name."""

import pkgutil
from collections.abc import Container
from pathlib import Path
from typing import Any

from pedspec.formats.writer import Writer

# Named, not imported, so that commands which write nothing load no numpy. Each writes to the folder of its name.
WRITERS = {
    "coco": "pedspec.formats.coco.writer:CocoWriter",
    "yolo": "pedspec.formats.yolo.writer:YoloWriter",
    "kitti": "pedspec.formats.kitti.writer:KittiWriter",
    "nuscenes": "pedspec.formats.nuscenes.writer:NuScenesWriter",
    "bdd100k": "pedspec.formats.bdd100k.writer:Bdd100kWriter",
    "depth": "pedspec.formats.dense:DepthWriter",
    "semantic": "pedspec.formats.dense:SemanticWriter",
}


def writer(export: str, name: str, scratch: Path, large_splits: Container[str] = ()) -> Writer[Any]:
    return pkgutil.resolve_name(WRITERS[export])(name, scratch, large_splits)
