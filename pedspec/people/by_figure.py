"""Remembering what was worked out for a figure, for as long as the figure is in use.

`lru_cache` alone would keep the last frame's figures in memory, and a clip's many people would push each other out.
"""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary, ref

from pedspec.model.figure import Figure

P = ParamSpec("P")
T = TypeVar("T")

_RESULTS_A_FIGURE = 4


def cached_by_figure(compute: Callable[Concatenate[Figure, P], T]) -> Callable[Concatenate[Figure, P], T]:
    """Neither its other arguments nor its result may refer to the figure."""
    caches: WeakKeyDictionary[Figure, Callable[..., T]] = WeakKeyDictionary()

    def cache_for(figure: Callable[[], Figure | None]) -> Callable[..., T]:
        return lru_cache(_RESULTS_A_FIGURE)(lambda *rest, **named: compute(figure(), *rest, **named))  # type: ignore[arg-type]

    @wraps(compute)
    def cached(figure: Figure, /, *rest: P.args, **named: P.kwargs) -> T:
        return (caches.get(figure) or caches.setdefault(figure, cache_for(ref(figure))))(*rest, **named)

    return cached
