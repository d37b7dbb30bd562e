"""The words of a `.pomdp` file, each with its line number."""

import math
import re
from collections.abc import Iterator

from gymzoo.errors import InputError

HEADER = ("discount", "values", "states", "actions", "observations")
STATEMENTS = ("T", "O", "R")
RESERVED = {*HEADER, *STATEMENTS, "start", "include", "exclude", "uniform", "identity", "reset"}
RESERVED |= {"reward", "cost"}
END = ""

_TOKEN = re.compile(r"#[^\n]*|[\n:*]|[^\s:*#]+")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


def is_name(word: str) -> bool:
    return word not in RESERVED and _NAME.fullmatch(word) is not None


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def is_integer(word: str) -> bool:
    return word.isascii() and word.isdigit()


def at_line(line: int, cause: object) -> InputError:
    return InputError(f"line {line}: {cause}")


def quoted(word: str) -> str:
    return repr(word[:40]) if word else "the end of the file"


class Tokens:
    """`word` is the next to be taken, and is on `line`. `taken_line` is that of the last taken."""

    def __init__(self, text: str) -> None:
        self._rest = _words(text)
        self.word, self.line = END, 1
        self.take()

    def take(self) -> str:
        word, self.taken_line = self.word, self.line
        self.word, self.line = next(self._rest, (END, self.line))
        return word

    def accept(self, word: str) -> bool:
        found = self.word == word
        if found:
            self.take()
        return found

    def colon(self) -> None:
        if not self.accept(":"):
            raise self.expected("':'")

    def number(self, what: str) -> float:
        if not is_number(self.word):
            raise self.expected(what)
        if not math.isfinite(value := float(self.word)):
            raise at_line(self.line, f"the number {quoted(self.word)} is too large")
        self.take()
        return value

    def probability(self, what: str) -> float:
        if not 0 <= (value := self.number(what)) <= 1.00001:
            raise at_line(self.taken_line, f"a probability must be from 0 to 1, not {value:g}")
        return value

    def expected(self, what: str) -> InputError:
        hint = ""
        if "\0" in self.word or "\ufffd" in self.word:
            hint = "; save the file as UTF-8 text"
        elif "," in self.word:
            hint = "; separate items by spaces, and write decimals with a point"
        return at_line(self.line, f"expected {what}, but found {quoted(self.word)}{hint}")


def _words(text: str) -> Iterator[tuple[str, int]]:
    line, sign = 1, ""
    for match in _TOKEN.finditer(text):
        if (word := match[0]) == "\n":
            line += 1
        elif word in ("+", "-") and not sign:  # the grammar lets it stand apart from its number
            sign = word
        elif word[0] != "#":
            yield sign + word, line
            sign = ""
    if sign:
        yield sign, line
