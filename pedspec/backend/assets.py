"""Reading one of the user's assets once, and saying what is wrong with it."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pedspec.errors import InputError
from pedspec.model.assets import OpenAsset
from pedspec.model.spec import Asset


def fault(asset: Asset, message: str, hint: str) -> InputError:
    return InputError(f"{asset.origin}: asset {asset.name}: {message}\n   {hint}")


@contextmanager
def reading(asset: Asset) -> Iterator[None]:
    """A file that is cut short or wrongly put together can fail in any of these ways."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OSError, RuntimeError, struct.error) as error:
        message = f"{Path(asset.path).name} cannot be read ({type(error).__name__}: {error})"
        raise fault(asset, message, "Export it again, or correct `path`.") from None


T = TypeVar("T")


def load(reader: Callable[[Asset], T], opened: OpenAsset) -> T:
    """What `reader` makes of the asset's files."""
    with reading(opened.asset):
        return opened.once(reader, lambda: reader(opened.asset))
