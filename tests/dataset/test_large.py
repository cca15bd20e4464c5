import gc
import tracemalloc
from dataclasses import replace

from pedspec.backend.registry import formats
from pedspec.dataset.lock import Provenance
from pedspec.dataset.verify import verify
from pedspec.dataset.write.output import open_output
from tests import known_frames as known
from tests.known_frames import contents

FRAMES = [known.frame(0), known.frame(999), known.frame(1000), known.frame(100_000, "val")]


def labels(root):
    return sorted(path.relative_to(root / "yolo/labels").as_posix() for path in root.glob("yolo/labels/**/*.txt"))


def test_only_a_large_split_goes_in_folders_of_a_thousand_and_a_recompile_moves_it_either_way(tmp_path):
    root = known.write(tmp_path / "out", FRAMES, train=10_000)
    flat = contents(root)
    assert labels(root) == ["train/000000.txt", "train/000999.txt", "train/001000.txt", "val/100000.txt"]
    known.write(root, FRAMES, "two", train=10_001)
    assert labels(root) == ["train/000/000000.txt", "train/000/000999.txt", "train/001/001000.txt", "val/100000.txt"]
    assert (root / "yolo/images/train/001/001000.png").samefile(root / "frames/train/001/001000_front.png")
    assert verify(root).ok
    assert contents(known.write(root, FRAMES)) == flat


def test_ultralytics_cache_of_a_large_split_goes_when_a_label_in_any_folder_changes(tmp_path):
    root = known.write(tmp_path / "out", FRAMES, train=20_000)
    (cache := root / "yolo/labels/train/000.cache").write_bytes(b"old")
    known.write(root, [*FRAMES[:2], known.frame(1000, seed=1), FRAMES[3]], "two", train=20_000)
    assert not cache.exists()


def test_no_export_nor_the_report_holds_on_to_its_frames(tmp_path):
    held = []

    def frames():
        for number in range(261):
            if number in (60, 260):
                gc.collect()
                held.append(tracemalloc.get_traced_memory()[0])
            yield replace(FRAMES[0], number=number)
            if number == 0:
                tracemalloc.start()
        tracemalloc.stop()

    with open_output(tmp_path / "out") as output:
        output.write(known.spec(exports=tuple(formats("writer"))), Provenance(), frames(), "key")
    assert held[1] - held[0] < 200 * 250  # bytes; one label a frame would be more
