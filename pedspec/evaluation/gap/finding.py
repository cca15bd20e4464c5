"""What `fit` makes of one spec key."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Finding:
    key: str  # dotted, as in `--set`: "rig.lidars.top.noise"
    value: Any  # plain YAML values, already rounded; None where the key is left at its default
    evidence: int  # how many of `of` it rests on
    of: str  # "scans", "pedestrians"
    note: str = ""  # how it was found, or why it was not; it becomes a comment in the layer

    @classmethod
    def too_little(cls, key: str, evidence: int, needed: int, of: str) -> Self:
        return cls(key, None, evidence, of, f"too little data: it needs {needed:,} {of}, and has {evidence:,}")

    @property
    def fitted(self) -> bool:
        return self.value is not None
