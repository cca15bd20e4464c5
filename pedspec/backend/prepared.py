"""What is slow to build, and follows from the code alone: props' shapes and textures.

Without a folder each process builds its own. The engine gives its workers one, so that a machine builds each once.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar, get_type_hints

import msgspec
from zlib_ng import zlib_ng

from pedspec.backend.cache import read_checked, write_checked
from pedspec.errors import PedspecError
from pedspec.model.digest import digest
from pedspec.model.figure import pack_array, unpack_array

P = ParamSpec("P")
T = TypeVar("T")

_shared: tuple[Path, Callable[[str], str]] | None = None


def share_prepared(folder: Path, version: Callable[[str], str]) -> None:
    """From now on in this process. `version` hashes all the code, data and libraries that a module builds with."""
    global _shared
    _shared = folder, version


def prepared(build: Callable[P, T]) -> Callable[P, T]:
    """For a function of plain values, whose annotated result is made of arrays. Callers must not change those."""

    @wraps(build)
    def fetch(*arguments: P.args, **named: P.kwargs) -> T:
        if _shared is None:
            return build(*arguments, **named)
        folder, version = _shared
        key = digest(version(build.__module__), build.__module__, build.__qualname__, arguments, named)
        path = folder / f"prepared-{key}.msgpack"
        with suppress(OSError):
            if stored := read_checked(path):
                return msgspec.msgpack.decode(zlib_ng.decompress(stored), type=result, dec_hook=unpack_array)
        built = build(*arguments, **named)
        with suppress(PedspecError):  # it only saves time, and a full disk is reported where a result is stored
            write_checked(path, zlib_ng.compress(msgspec.msgpack.encode(built, enc_hook=pack_array), 2))
        return built

    result: type[T] = get_type_hints(build)["return"]
    return fetch
