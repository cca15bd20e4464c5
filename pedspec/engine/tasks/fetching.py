"""Results that a task needs: read from the cache, or else made, timed and stored."""

import time
from collections.abc import Callable
from functools import partial

from pedspec.engine.cache.store import Address
from pedspec.engine.costs.totals import Cost
from pedspec.engine.keys.context import TaskContext


class Fetcher:
    def __init__(self, context: TaskContext) -> None:
        self.context = context
        self.costs: list[Cost] = []
        self.made: dict[Address, bytes] = {}

    def fetch(self, address: Address, make: Callable[[], bytes], spent_s: float = 0.0) -> bytes:
        """A stored result, made first if it is missing or damaged. `spent_s` has already gone into making it."""
        result = self.made.get(address) or self.context.store.get(address)
        if result is None:
            start, earlier = time.perf_counter() - spent_s, len(self.costs)
            result = self.made[address] = make()
            self.context.store.put(address, result)
            nested = sum(cost.seconds for cost in self.costs[earlier:])
            self.costs.append(Cost(address.stage, time.perf_counter() - start - nested, len(result)))
        return result

    def ensure(self, address: Address, make: Callable[[], bytes]) -> None:
        """As `fetch`, without reading what is there."""
        if not self.context.store.has(address):
            self.fetch(address, make)

    def begin(self, address: Address, start: Callable[[], Callable[[], bytes]]) -> Callable[[], object]:
        """As `ensure`, in two steps. `start` returns the second, and so does this."""
        if self.context.store.has(address):
            return lambda: None
        began = time.perf_counter()
        make = start()
        return partial(self.fetch, address, make, time.perf_counter() - began)
