"""Which move a language model's reply names."""

import re
from collections.abc import Mapping

#: Only the end of a longer reply is read.
LONGEST = 20_000
MARKER = re.compile(r"\b(?:move|answer|choice|action)\b[\"'*_`\s]*(?:[:=]|\bis\b)", re.IGNORECASE)
#: Not a part of a word, a decimal or a negative number.
NUMBER = r"(?<![\w.-])(\d{1,4})(?!\w|\.\d)"
#: A number alone, or before a mark that sets it off from what follows.
LEADING_NUMBER = re.compile(rf"\W*?{NUMBER}(?:\W*$|\s*[.):,–—(-])")


def read_reply(reply: str, moves: Mapping[str, str]) -> str | None:
    """The name of the action, or None if the reply names none or several.

    `moves` has the words for each, in the order that the prompt numbered them.
    """
    reply = reply[-LONGEST:].rpartition("</think>")[2].strip()
    *before, marked = MARKER.split(reply)
    # What follows "Move:" outweighs the last line, and that outweighs the reasoning before it.
    parts = [marked.strip().partition("\n")[0]] if before else []
    for part in [*parts, reply.rpartition("\n")[2], reply]:
        if named := _named(part, moves):
            return named.pop() if len(named) == 1 else None
    return None


def _named(text: str, moves: Mapping[str, str]) -> set[str]:
    names = list(moves)
    if leading := LEADING_NUMBER.match(text):
        return {names[int(leading[1]) - 1]} if 1 <= int(leading[1]) <= len(names) else set()
    said, found = _plain(text), set()
    spellings = {_plain(each): name for name in reversed(names) for each in (name, moves[name])}
    # The longest first, so that "fight with a spell" is not also "fight".
    for spelling in sorted(filter(str.strip, spellings), key=len, reverse=True):
        if spelling in said:
            found.add(spellings[spelling])
            said = said.replace(spelling, " | ")
    numbers = map(int, re.findall(NUMBER, text))
    numbered = {names[number - 1] for number in numbers if 1 <= number <= len(names)}
    return found or numbered or _by_word(said, moves)


def _by_word(said: str, moves: Mapping[str, str]) -> set[str]:
    """A bare name, such as "Riftfang" for "Draft Riftfang"."""
    return {name for name, words in moves.items() if len(said) > 4 and said in _plain(words)}


def _plain(text: str) -> str:
    """Its words in lower case, with a space on each side of each."""
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])
