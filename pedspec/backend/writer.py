"""What a format implements. A writer names files and their contents; it never touches the dataset's directory."""

import uuid
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

from pedspec.model.frame import Blob, Frame
from pedspec.model.spec import Camera

LARGE_SPLIT = 10_000

# Paths are relative to the dataset, inside the folder that has the format's name.
FrameFile = tuple[str, bytes | Blob]  # its name starts with the frame's id; equal blobs become hard links
IndexFile = tuple[str, Iterable[bytes]]  # covers many frames, so it comes in pieces
Excerpt = TypeVar("Excerpt")


class Writer(Protocol[Excerpt]):
    """`files` and `excerpt` keep no state, and run in any process. `index` runs in one, and so has to be quick."""

    def __init__(self, name: str, scratch: Path, large_splits: Container[str] = ()) -> None:
        """`name` is the dataset's caption. `scratch` is a folder on the dataset's disk, for a `Spool`.

        `large_splits` have over `LARGE_SPLIT` frames, and go in many folders where the format's tools can follow.
        """

    def files(self, frame: Frame) -> Iterable[FrameFile]:
        """The files of this frame alone."""

    def excerpt(self, frame: Frame) -> Excerpt:
        """All that is slow to work out of what `index` needs, as a value that can be pickled."""

    def index(self, frame: Frame, excerpt: Excerpt) -> None:
        """Take the next frame, without reading its blobs."""

    def finish(self) -> Iterable[IndexFile]:
        """The files through which tools find the frames."""


class Spool:
    """Bytes that grow with the dataset, and so are kept on disk. It holds no file open."""

    def __init__(self, scratch: Path, separator: bytes = b"") -> None:
        self._path = scratch / uuid.uuid4().hex
        self._path.touch()
        self._separator = separator
        self.count = 0

    def append(self, item: bytes) -> None:
        self.extend([item])

    def extend(self, items: Sequence[bytes]) -> None:
        with self._path.open("ab") as file:
            file.write(self._separator.join([b"", *items] if self.count else items))
        self.count += len(items)

    def __iter__(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            yield from iter(lambda: file.read(1 << 20), b"")

    def lines(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            yield from file


def as_index(files: Iterable[FrameFile]) -> Iterator[IndexFile]:
    """The files of a frame that belongs to an export alone."""
    return ((path, [content if isinstance(content, bytes) else content.read()]) for path, content in files)


def camera_stem(stem: str, frame: Frame, camera: Camera) -> str:
    """Only the cameras after the first add their names."""
    return stem if camera is frame.rig.primary else f"{stem}_{camera.name}"


def json_list(*parts: Iterable[bytes]) -> Iterator[bytes]:
    """Of spools whose separator has a comma."""
    yield b"[\n"
    started = False
    for part in parts:
        for at, piece in enumerate(part):
            yield b",\n" + piece if started and not at else piece
            started = True
    yield b"\n]\n"
