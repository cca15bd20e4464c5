"""What the plan decides about one frame."""

from dataclasses import dataclass

from pedspec.people.identity import Identity
from pedspec.spec.model import Scenario


@dataclass(frozen=True)
class FramePlan:
    split: str
    index: int  # within the split, from 0; keys the frame's random streams
    number: int  # unique in the dataset; independent of any `frames`
    scenario: Scenario
    people: tuple[Identity, ...]  # nobody twice
    time: str
    weather: str
