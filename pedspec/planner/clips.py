"""A clip is planned as one frame would be: one street, one list of people, one light."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from pedspec.model.plan import ClipStep, FramePlan
from pedspec.model.spec import Clips, Split


def count_streets(frames: int, clips: Clips | None) -> int:
    """The last clip may be cut short."""
    return -(-frames // clips.length) if clips else frames


def by_street(split: Split) -> Split:
    return replace(split, frames=count_streets(split.frames, split.clips))


def unroll(
    openings: Iterable[FramePlan], clips: Clips, indices: range, number: Callable[[int], int]
) -> Iterator[FramePlan]:
    """Those frames of the clips that are among `indices`."""
    for opening in openings:
        first = opening.index * clips.length
        for index in range(max(first, indices.start), min(first + clips.length, indices.stop)):
            step = ClipStep(clips, opening.index, index - first, number(first))
            yield replace(opening, index=index, number=number(index), clip=step)
