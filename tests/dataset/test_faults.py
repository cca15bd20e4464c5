import errno
import itertools
import os
import signal
import sys
from pathlib import Path

import pytest

from pedspec.dataset.read import open_dataset
from pedspec.dataset.verify import verify
from pedspec.errors import InputError, PedspecError
from tests import known_frames as known
from tests.known_frames import contents, write

CHANGES = {"os.rename", "os.remove", "os.link", "os.rmdir", "os.mkdir"}
ENTRY_POINTS = ("coco/train.json", "yolo/data.yaml", "kitti/ImageSets/train.txt")


def frame_files(files):
    return {path: data for path, data in files.items() if Path(path).suffix and Path(path).name[0].isdigit()}


def killed_at(step, root, frames):
    """Compile in a child that is killed just before its `step`th change to the disk. False if it got to the end."""
    if (child := os.fork()) == 0:
        steps = itertools.count()
        sys.addaudithook(
            lambda event, _: event in CHANGES and next(steps) == step and signal.raise_signal(signal.SIGKILL)
        )
        try:
            write(root, frames, "two")
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.parametrize("previous", [None, known.frames(train=2)])
def test_a_kill_at_any_step_leaves_a_whole_or_plainly_unfinished_dataset_that_resumes(tmp_path, previous):
    frames = known.frames(train=1, val=0, seed=1)
    expected = contents(write(tmp_path / "undisturbed", frames, "two"))
    states = set()
    for step in itertools.count(3, 7):
        root = tmp_path / str(step)
        if previous:
            write(root, previous)
        before = contents(root)
        if not killed_at(step, root, frames):
            break
        if (root / "pedspec.lock").exists():
            assert verify(root).ok
            states.add(open_dataset(root).lock.content_key)
        elif root.exists() and any(root.iterdir()):
            assert [problem.kind for problem in verify(root).problems] == ["unfinished"]
            with pytest.raises(InputError, match="unfinished"):
                open_dataset(root)
            states.add("unfinished")
            if any((root / path).exists() for path in ENTRY_POINTS):
                assert frame_files(contents(root)) in (frame_files(before), frame_files(expected))
        assert contents(write(root, frames, "two")) == expected
    assert states >= ({"one", "unfinished"} if previous else {"unfinished"})


def failing(frames, error):
    yield from frames
    raise error


@pytest.mark.parametrize("error", [KeyboardInterrupt, PedspecError])
def test_a_run_that_stops_leaves_the_previous_version_and_no_junk(root, tmp_path, error):
    before = contents(tmp_path)
    for path in (root, tmp_path / "new/deep/out"):
        with pytest.raises(error):
            write(path, failing(known.frames(seed=1), error), "two")
    assert contents(tmp_path) == before


def test_a_full_disk_is_a_message_and_loses_nothing(root, monkeypatch):
    def full(path, mode):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(root)
    monkeypatch.setattr("pedspec.dataset.write.frame_writer.open", full, raising=False)
    with pytest.raises(PedspecError, match="No space left"):
        write(root, known.frames(seed=1), "two")
    assert contents(root) == before
