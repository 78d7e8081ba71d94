"""Which move a language model's reply names. A reply that leaves a doubt names none."""

import re
from collections.abc import Mapping, Set
from typing import Any

#: Only the end of a longer reply is read, and only the start of a longer answer.
LONGEST_REPLY, LONGEST_ANSWER = 20_000, 300
TAG = r"(?:seed:)?(?:think|thinking|thought|reasoning|analysis|reflection|scratchpad)"
REASONING_BEGINS = re.compile(
    rf"[<\[◁]{TAG}(?: [^<>\n]{{0,80}})?[>\]▷]|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|<\|channel\|?>(?:analysis|thought)|^thinking\.\.\."
)
REASONING_ENDS = re.compile(
    rf"[<\[◁]/{TAG}[>\]▷]|<\|(?:end_of_thought|end_thinking)\|>|<channel\|>"
    r"|<\|channel\|>final<\|message\|>|assistantfinal|\.\.\.done thinking\."
)
#: No word comes just before, so "their likely move: 2" and "if I play 2" are no answers.
CLAUSE = r"(?<![\w'’-])(?<!\w )(?:(?:so|therefore|i think|my|the|final|best|chosen) ){0,4}"
LABEL = r"(?:move|answer|choice|action|decision)(?: number)?"
#: The kinds of answer, surest first: a last line of "Move: 2", "Answer: 2" anywhere, a last line of
#: "2", and "I choose 2". Each ends where the move begins, or a filler such as "option".
AS_ASKED = r"^\W{0,9}(?:final )?move:(?= *\d+\W*\Z)"
LABELLED = rf"{CLAUSE}{LABEL}[\"' ]{{0,2}}[:=]|<{LABEL}>|\\boxed{{"
CLOSING_NUMBER = r"^(?=\d+\Z)"
DECLARED = rf"{CLAUSE}(?:i|{LABEL} is)\b"
RETRACTION = re.compile(r"\b(?:wait[,!.—]|actually,|on second thought|scratch that|correction:)")
FILLER = rf"(?:i|ll|will|play|choose|pick|select|use|go|with|the|a|option|text|{LABEL})"
#: Not a part of a word, a decimal or a negative number.
NUMBER = r"(?<![\w.-])\d{1,4}(?!\w|\.\d)"
#: What may follow a move: a mark or a reason, but no second thought.
ENDING = r"(?!\W*(?:or|but)\b| *\?)(?= *(?:$|[^\w ]|(?:because|since|as|to|for)\b))"


def text_of(reply: Any) -> str:
    """A reply may be a message, or its content in parts, of which those that reason are dropped."""
    if isinstance(reply, str | int):
        return str(reply)
    if isinstance(reply, list | tuple):
        return "\n".join(map(text_of, reply))
    fields = reply if isinstance(reply, Mapping) else getattr(reply, "__dict__", {})
    if fields.get("thought") or re.search("thinking|reasoning", str(fields.get("type"))):
        return ""
    for name in ("move", "content", "text"):
        if name in fields:
            return text_of(fields[name] or "")
    raise TypeError(f"ask must return the reply's text, not {reply!r:.300}")


def read_reply(reply: str, moves: Mapping[str, str]) -> str | None:
    """The action's name. `moves` has the words for each, in the order of the prompt's numbers."""
    text = _without_reasoning(reply.casefold())[-LONGEST_REPLY:]
    text = re.sub("[*`]", "", text).replace("_", " ").strip()
    reader = _Reader(moves)
    answers = _answers(text, reader)
    name = _sole(set(map(reader.move_at, answers)))
    return None if name and RETRACTION.search(answers[-1]) else name


def _answers(text: str, reader: "_Reader") -> list[str]:
    """The text from each answer on, for the surest kind of answer that it has."""

    def after(pattern: str) -> list[str]:
        return [text[each.end() :] for each in re.finditer(pattern, text, re.MULTILINE)]

    if labelled := after(AS_ASKED) or after(LABELLED) or after(CLOSING_NUMBER):
        return labelled
    if declared := list(filter(reader.is_only_move, after(DECLARED))):
        return declared
    lines = list(filter(reader.move_at, after("^(?=.)")))
    return lines if any(reader.is_bare(each.partition("\n")[0]) for each in lines) else []


def _without_reasoning(reply: str) -> str:
    *closed, last = REASONING_ENDS.split(reply)
    if REASONING_BEGINS.search(last):  # It was cut off.
        return ""
    # The beginning may be missing, as some servers put that in the prompt.
    before = [each[: found.start()] for each in closed if (found := REASONING_BEGINS.search(each))]
    return "\n".join([*before, last])


class _Reader:
    """Finds moves by their numbers, their words or their actions' names."""

    def __init__(self, moves: Mapping[str, str]) -> None:
        self._moves, names = moves, list(moves)
        spelt = {_plain(each): name for name in reversed(names) for each in (name, moves[name])}
        self._names = spelt | {str(number): name for number, name in enumerate(names, 1)}
        # The longest first, so that "fight with a spell" is not "fight".
        spellings = sorted(filter(re.compile(r"\D").search, spelt), key=len, reverse=True)
        self._words = rf"\b(?:{'|'.join(spellings) or '(?!)'})\b".replace(" ", r"\W+")
        move = rf"((?>{self._words}(?:(?<=\d)\))?|{NUMBER}))"  # A label may end in "(3)".
        self._answer = re.compile(rf"\W*?(?:{FILLER}\b\W*?)*?{move}(?:[^\w\n]+?{move})?{ENDING}")

    def move_at(self, text: str) -> str | None:
        """The move that `text` begins with. It may be given twice, as in "2 (Fight)"."""
        text = text[:LONGEST_ANSWER].strip()
        if found := self._answer.match(text):
            return _sole({self._names.get(_plain(each)) for each in found.groups() if each})
        # A part of its words, such as "Riftfang" for "Draft Riftfang".
        part = _plain(text.partition("\n")[0])
        names = {name for name, words in self._moves.items() if f" {part} " in f" {_plain(words)} "}
        return _sole(names) if re.search("[a-z]{3}", part) else None

    def is_only_move(self, text: str) -> bool:
        """Whether `text` begins with a move, and does not go on to weigh another."""
        name, others = self.move_at(text), re.finditer(self._words, text)
        return name is not None and all(self._names.get(_plain(each[0])) == name for each in others)

    def is_bare(self, line: str) -> bool:
        """Whether a line that begins with a move is an answer, and not a remark on that move."""
        found = self._answer.match(line[:LONGEST_ANSWER])
        return not found or bool(found[2] or re.match(r"\W*($|because|since)", line[found.end() :]))


def _sole(names: Set[str | None]) -> str | None:
    return next(iter(names)) if len(names) == 1 else None


def _plain(text: str) -> str:
    """Its words in lower case, with a space between each two."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
