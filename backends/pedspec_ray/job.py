"""What a compile tells the process that drives Ray for one stage. That process imports none of pedspec's engine."""

from dataclasses import dataclass

from pedspec.backend.executor import WorkerResources


@dataclass(frozen=True)
class Job:
    address: str | None  # None to start Ray on this machine
    jobs: int | None
    needs: WorkerResources
    cache: str
    check: bytes  # pickled, for each node to run
    first: bool  # an unfit node stops a compile before any work, and is only left out later
