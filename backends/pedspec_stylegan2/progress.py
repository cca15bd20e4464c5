"""Progress bars, on standard error and only where someone is watching."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def tracked(items: Iterable[Item], what: str, total: int, shown: bool = True) -> Iterable[Item]:
    console = Console(stderr=True)
    return track(items, what, total, console=console, transient=True) if shown and console.is_terminal else items
