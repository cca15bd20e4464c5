"""How a long command reports to its caller."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]  # what is being made, how many are done, and of how many
