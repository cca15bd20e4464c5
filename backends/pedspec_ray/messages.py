"""What a compile and its broker say to each other. Whatever is pedspec's own stays pickled, so the broker is light."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Start:
    address: str | None  # None to start Ray on this machine
    jobs: int | None
    environment: dict[str, str]  # of the workers
    cache: str
    version: str
    expected: bytes  # the recipe and the code versions, which each node is checked against


@dataclass(frozen=True)
class Staff:
    """End the workers, and start such as these when there is a task."""

    cpus: int
    gpu: bool


@dataclass(frozen=True)
class Task:
    number: int
    call: bytes


@dataclass(frozen=True)
class Done:
    number: int
    outcome: bytes  # what the task returned, or the exception that it raised


@dataclass(frozen=True)
class Headcount:
    workers: int


@dataclass(frozen=True)
class Notice:
    text: str


@dataclass(frozen=True)
class Failure:
    """The broker's last word."""

    text: str
