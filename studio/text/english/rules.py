"""The shape of a reading rule: a pattern, and what to say for a match of it."""

from collections.abc import Callable

import regex

from studio.text.english.grammar import Match

Say = Callable[[Match, bool], str | None]  # given whether it is British; None passes to the next rule


class Rules(list[tuple[regex.Pattern[str], Say]]):
    """Rules in the order they are tried. In what they say, a lone capital is the name of that letter."""

    def add(self, pattern: str) -> Callable[[Say], Say]:
        def register(say: Say) -> Say:
            self.append((regex.compile(pattern), say))
            return say

        return register


def table(rows: str) -> dict[str, str]:
    """From "mr=mister, dr|drs=doctor"."""
    pairs = (row.strip().rsplit("=", 1) for row in rows.split(", "))
    return {key: value for keys, value in pairs for key in keys.split("|")}
