"""A scene: all that sensors can find at one moment."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pedspec.streams import stream

if TYPE_CHECKING:
    from numpy.random import Generator

    from pedspec.model.figure import Figure
    from pedspec.model.plan import FramePlan
    from pedspec.model.spec import LabelRules
    from pedspec.model.world import World
    from pedspec.placement.layout import Layout


@dataclass(frozen=True, eq=False)
class Scene:
    plan: FramePlan
    seed: int
    rules: LabelRules
    layout: Layout
    figures: tuple[Figure, ...]  # of the plan's people, at rest
    world: World  # the layout as triangles

    def stream(self, *purpose: str) -> Generator:
        """This frame's own, which its copies share."""
        return stream(self.seed, self.plan.split, self.plan.index, *purpose)

    def clip_stream(self, *purpose: str) -> Generator:
        """The same in every frame of a clip. A still is a clip of one frame."""
        return stream(self.seed, self.plan.split, self.plan.opening.index, *purpose)
