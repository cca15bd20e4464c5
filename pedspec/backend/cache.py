"""Where the cache is, and files in it that many processes can read and write at once."""

import errno
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path

import platformdirs
from zlib_ng import zlib_ng

from pedspec.errors import PedspecError

_CHECKSUM_BYTES = 4
_TRIES = 5
_SECONDS_FOR_A_READER = 0.05


def cache_root() -> Path:
    return Path(os.environ.get("PEDSPEC_CACHE") or platformdirs.user_cache_dir("pedspec")).expanduser().absolute()


def cannot_write(place: Path, error: OSError) -> PedspecError:
    advice = "Set PEDSPEC_CACHE to a folder that you can write."
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        advice = "Make room, as with `pedspec cache --limit SIZE`, or set PEDSPEC_CACHE to a folder on another disk."
    return PedspecError(f"cannot write to the cache at {place}: {error.strerror}. {advice}")


def write_whole(path: Path, *parts: bytes) -> None:
    """Write a file so that readers, other writers and a killed process only ever meet all of it or none."""
    for attempt in range(1, _TRIES):
        try:
            return _write_whole(path, parts)
        except FileNotFoundError:  # a clean-up has taken the folder, or the unfinished file
            pass
        except PermissionError:  # Windows replaces no file that another process has open
            time.sleep(_SECONDS_FOR_A_READER * attempt)
    return _write_whole(path, parts)


def _write_whole(path: Path, parts: tuple[bytes, ...]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(parts)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_checked(path: Path, content: bytes) -> None:
    """A file of the cache, behind a checksum."""
    try:
        write_whole(path, _checksum(content), content)
    except OSError as error:
        raise cannot_write(path.parent, error) from error


def read_checked(path: Path) -> bytes | None:
    """What `write_checked` was given, or None where it has to be made. A damaged file is dropped."""
    try:
        with path.open("rb", buffering=0) as file:  # so that megabytes are not copied once more
            checksum, content = file.read(_CHECKSUM_BYTES), file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if content and checksum == _checksum(content):
        mark_used(path)
        return content
    discard(path)
    return None


def discard(path: Path) -> None:
    """Remove a file that does no harm if it stays, as it does on Windows while another process has it open."""
    with suppress(FileNotFoundError, PermissionError):
        path.unlink()


def mark_used(path: Path) -> bool:
    """Whether it exists. Its date becomes that of its last use, which the cache's limit goes by."""
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    except OSError:  # another user's file, or a disk that is only read
        return path.exists()
    return True


def _checksum(result: bytes) -> bytes:
    return zlib_ng.crc32(result).to_bytes(_CHECKSUM_BYTES)
