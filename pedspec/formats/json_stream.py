"""JSON files of any size, read an item at a time."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import webencodings

from pedspec.backend.faults import BadFile

_CHUNK_BYTES = 1 << 20
_ITEM_CHARS = 1 << 25  # an item that does not end within this many is taken to be damaged
_VISIBLE = re.compile(r"\S")
_DECODER = json.JSONDecoder()


def items(root: Path, path: str) -> Iterator[tuple[str, Any, int]]:
    """Key, value and line of each item in the file's list, or in the lists that its object holds.

    A list that is the whole file has the key "". A member that is no list is one item.
    """
    try:
        with (root / path).open("rb") as file:
            chunks = iter(partial(file.read, _CHUNK_BYTES), b"")
            text = _Text(webencodings.iter_decode(chunks, webencodings.UTF8, "strict")[0], path)
            yield from text.members() if text.peek() == "{" else text.elements("")
            if text.peek():
                raise text.fault("there is more after its end")
    except (OSError, UnicodeError) as error:
        raise BadFile.unreadable(path, error) from None


class _Text:
    def __init__(self, chunks: Iterator[str], path: str) -> None:
        self._chunks, self._path = chunks, path
        self._buffer, self._at, self._line = "", 0, 1

    def members(self) -> Iterator[tuple[str, Any, int]]:
        for _ in self._sequence("{", "}"):
            key = str(self._value())
            self._expect(":")
            if self.peek() == "[":
                yield from self.elements(key)
            else:
                line = self._line
                yield key, self._value(), line

    def elements(self, key: str) -> Iterator[tuple[str, Any, int]]:
        for _ in self._sequence("[", "]"):
            line = self._line
            yield key, self._value(), line

    def peek(self) -> str:
        """The next character that is not a space; none at the file's end."""
        while not (found := _VISIBLE.search(self._buffer, self._at)):
            self._advance(len(self._buffer))
            if not self._read_more():
                return ""
        self._advance(found.start())
        return found[0]

    def fault(self, problem: str) -> BadFile:
        return BadFile(self._path, f"is damaged JSON: {problem}", self._line)

    def _sequence(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        first = True
        while self.peek() != closing:
            if not first:
                self._expect(",")
                self.peek()
            first = False
            yield
        self._expect(closing)

    def _expect(self, char: str) -> None:
        if (found := self.peek()) != char:
            raise self.fault(f"expecting {char!r}" if found else "it ends before its last bracket")
        self._advance(self._at + 1)

    def _value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                if len(self._buffer) - self._at < _ITEM_CHARS and self._read_more():
                    continue
                self._advance(error.pos)
                raise self.fault(error.msg.lower()) from None
            except (RecursionError, ValueError):
                raise self.fault("a value is too deep or too long") from None
            # A number at the buffer's end may go on in the next chunk.
            if end < len(self._buffer) - 2 or not self._read_more():
                self._advance(end)
                return value

    def _advance(self, to: int) -> None:
        self._line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        """It doubles what is left, so that a long item is not parsed once for each chunk."""
        more, wanted = [], len(self._buffer) - self._at
        for chunk in self._chunks:
            more.append(chunk)
            if (wanted := wanted - len(chunk)) < 0:
                break
        if more:
            self._buffer, self._at = "".join([self._buffer[self._at :], *more]), 0
        return bool(more)
