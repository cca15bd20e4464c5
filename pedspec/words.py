"""Pieces of messages."""

from collections.abc import Iterable, Sequence


def printable(text: str, instead: str = "?") -> str:
    """Names come from other people's files, and must not steer the terminal."""
    return "".join(char if char.isprintable() else instead for char in text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(words: Iterable[str], last: str = "or") -> str:
    *rest, final = words
    return f"{', '.join(rest)} {last} {final}" if rest else final


def suggestion(typed: str, known: Sequence[str]) -> str:
    from difflib import get_close_matches  # only a wrong spec pays for the import

    if close := get_close_matches(typed.lower(), known, n=1):
        return f"Did you mean {close[0]}?"
    return f"Use {listing(known)}." if known else "Remove it."
