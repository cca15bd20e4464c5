"""Checksums on Numba's cache files. Numba has none: it crashes on a damaged file, or runs its damaged machine code."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zlib import crc32

from pedspec.backend.cache import write_whole

_CHECKSUM_BYTES = 4  # a CRC-32


@contextmanager
def checked_cache(folder: str | None) -> Iterator[None]:
    """Drop the damaged files, so that Numba compiles again in the block. Then add a checksum to each that it wrote.

    The files are pickles, so Numba does not read what follows their end.
    """
    for path, _ in _without_checksum(folder):
        with suppress(OSError):
            path.unlink()
    yield
    for path, content in _without_checksum(folder):
        with suppress(OSError):
            write_whole(path, content, _checksum(content))


def _without_checksum(folder: str | None) -> Iterator[tuple[Path, bytes]]:
    for path in sorted(Path(folder).glob("kernels.*.nb[ic]")) if folder else ():
        try:
            content = path.read_bytes()
        except OSError:  # another worker has just dropped it
            continue
        if content[-_CHECKSUM_BYTES:] != _checksum(content[:-_CHECKSUM_BYTES]):
            yield path, content


def _checksum(content: bytes) -> bytes:
    return crc32(content, 1).to_bytes(_CHECKSUM_BYTES)  # from 1, or four zero bytes would pass
