"""One of several compiles that fill a cache between them. They do not talk, and none waits for another."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pedspec.engine.keys.context import TaskContext
from pedspec.errors import PedspecError
from pedspec.model.identity import Identity
from pedspec.model.plan import FramePlan
from pedspec.model.split_plan import Plan
from pedspec.streams import stream

_TYPED = re.compile(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", re.ASCII)


@dataclass(frozen=True)
class Shard:
    index: int  # from 0
    count: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        """Job arrays count from 0 or from 1. With `n/n` as another name for `0/n`, either covers every shard once."""
        typed = _TYPED.fullmatch(text)
        index, count = map(int, typed.groups()) if typed else (0, 0)
        if count == 0 or index > count:
            raise PedspecError(
                f"{text!r} is not a shard. Give I/N, as in 3/10, with I from 0 to N-1 or from 1 to N."
                + ("" if typed else " Is a variable unset?")
            )
        return cls(index % count, count)

    def frames(self, plan: Plan) -> Iterator[FramePlan]:
        """A run of each split's frames, with their copies. Runs keep clips together, and each has the split's mix."""
        for split in plan.splits:
            before = np.r_[0, np.cumsum(1 + split.altered.sum(axis=0))]
            ends = [int(before[-1]) * index // self.count for index in (self.index, self.index + 1)]
            yield from split.with_copies(*np.searchsorted(before, ends).tolist())

    def people(self, everyone: Sequence[Identity], frames: Iterable[FramePlan]) -> list[list[Identity]]:
        """Its own share of everyone, and then the others who appear in its frames.

        Shards that run side by side find those others made. Each takes them in an order of its own, so that two do
        not go through the share of one that has not started in step.
        """
        appear = {identity for frame in frames for identity in frame.everyone}
        # Dealt by id, so that all the looks of one face fall to one shard.
        places = {name: place for place, name in enumerate(dict.fromkeys(identity.id for identity in everyone))}
        own = [identity for identity in everyone if places[identity.id] % self.count == self.index]
        appear.difference_update(own)
        others = [identity for identity in everyone if identity in appear]
        return [own, [others[place] for place in stream("shard", self.index).permutation(len(others))]]


def require_device_of_shards(context: TaskContext, stage: str, device: str) -> None:
    """Another kind of device would leave all that the shards have made unused, and silently make it again."""
    theirs = context.device_of_shards(stage)
    if theirs not in (None, device):
        raise PedspecError(
            f"this spec's shards ran their {stage} tasks on {theirs}, and some are still to run, but this machine has "
            f"{device}. Run the unfinished shards on the first kind of device. To start over on this kind, delete "
            f"{context.store.path(context.shards_note(stage))}"
        )


def settle_device_of_shards(context: TaskContext, stage: str, device: str) -> None:
    """The first shard decides. The last compile then finds their pixels, even on a machine without their GPU."""
    require_device_of_shards(context, stage, device)
    context.store.put(context.shards_note(stage), device.encode())
