"""Records that link to the one before and the one after, written as they come."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Record = dict[str, Any]


@dataclass
class Chain:
    """The newest record is held back until it learns its `next`."""

    write: Callable[..., None]
    first_token: str = ""
    last: Record | None = None
    count: int = 0

    def append(self, record: Record) -> None:
        token = record["token"]
        if self.last:
            self.write(**self.last | {"next": token})
        self.last = record | {"prev": self.last["token"] if self.last else "", "next": ""}
        self.first_token, self.count = self.first_token or token, self.count + 1

    def close(self) -> tuple[int, str, str]:
        """Its length, and its first and last tokens."""
        assert self.last, "a chain starts with a record"
        self.write(**self.last)
        return self.count, self.first_token, self.last["token"]
