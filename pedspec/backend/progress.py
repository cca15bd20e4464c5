"""Progress on standard error: bars with the time left on a terminal, and an occasional line in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from pedspec.model.progress import Progress

_LOG_EVERY_SECONDS = 15


@contextmanager
def show_progress() -> Iterator[Progress]:
    console = Console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
    )
    display = bars.Progress(*columns, console=console, refresh_per_second=4, disable=not console.is_terminal)
    tasks: dict[str, bars.TaskID] = {}
    logged = time.monotonic()

    def update(label: str, done: int, total: int | None) -> None:
        nonlocal logged
        new = label not in tasks
        if new:
            tasks[label] = display.add_task(label, total=total)
        display.update(tasks[label], completed=done, total=total)
        if not console.is_terminal and (new or done == total or time.monotonic() - logged > _LOG_EVERY_SECONDS):
            logged = time.monotonic()
            left = display.tasks[tasks[label]].time_remaining
            count = f": {done:,} of {total:,}" if done and total else "..."
            console.out(label + count + (f", {left:,.0f} s left" if left else ""), highlight=False)

    with display:
        yield update
