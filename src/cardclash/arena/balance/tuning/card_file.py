"""The user's card file, and its copy with other numbers."""

import inspect
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ....envs.contract import CardDesign, CardNumber, Options
from ....envs.engine.setup import Setup
from ....envs.errors import CardclashError, collected_notes, joined
from ....envs.storage import check_writable, write_file
from ....envs.userfiles.editing import with_number
from ....envs.userfiles.place import Place
from ....envs.userfiles.text import is_file, read_bytes, split_sources, without_files
from ....envs.validation import validate
from ..study import CardKey

#: New values, by card and number.
Changes = Mapping[CardKey, Mapping[str, int]]


class CardFile:
    """`source` is the option `cards` as it was given. Without a file, the cards are written out."""

    def __init__(self, setup: Setup, source: Any, out: Path) -> None:
        self._setup, self.out, game = setup, out, setup.game
        self.designs = {(each.kind, each.name): each for each in game.designs(setup.options)}
        has_numbers = any(each.numbers for each in self.designs.values())
        if not (game.edit_card and game.trials and game.write_cards and has_numbers):
            raise CardclashError(f"{game.name} has no cards here whose numbers can be tuned")
        self._edit_card, self._write_cards = game.edit_card, game.write_cards
        try:
            check_writable(out)
        except OSError as error:
            raise CardclashError(f"cannot write {out}: {error.strerror}") from None
        self._content = self._original(source)
        if self._read(self._content) != setup.options:
            raise CardclashError(
                "tuning changes a copy of one file, so give the option cards as one"
            )
        self._tunable: dict[CardKey, dict[str, CardNumber]] = {}

    def _original(self, source: Any) -> bytes:
        paths = [each for each in split_sources(source) if isinstance(each, str | os.PathLike)]
        if paths and is_file(os.fspath(paths[0])):
            path = Path(paths[0]).expanduser()
            if self.out.exists() and self.out.samefile(path):
                raise CardclashError(f"{path} is being read, so tune it into another file")
            if self.out.suffix.lower() != path.suffix.lower():
                raise CardclashError(
                    f"the tuned cards are a copy of {path}, so {self.out} needs the same suffix"
                )
            return read_bytes(Place(path))
        if self.out.exists():  # It may well be the set that the user meant to tune.
            raise CardclashError(
                f"{self.out} would be replaced by cards that are not from a file; to tune it, give "
                "it as the option cards, and name a new file to write"
            )
        takes_cards = source and inspect.getfullargspec(self._write_cards).varkw
        with tempfile.TemporaryDirectory() as folder:
            written = self._write_cards(Path(folder), **{"cards": source} if takes_cards else {})
            forms = {path.suffix: path for path in written if path.suffix != ".txt"}
            if self.out.suffix.lower() not in forms:
                raise CardclashError(f"the tuned cards' file must end in {joined(forms, 'or')}")
            return forms[self.out.suffix.lower()].read_bytes()

    def _options(self, changed: Mapping[str, Any]) -> Options:
        game = self._setup.game
        with collected_notes():  # The user has had them once.
            return validate(game.options, {**self._setup.options_json, **changed}, "option")

    def _read(self, content: bytes) -> Options | None:
        name = f"cards{self.out.suffix}"
        with suppress(CardclashError), without_files({name: content}):
            return self._options({"cards": name})
        return None

    def _steps(self, changes: Changes) -> Iterator[tuple[CardDesign, str, int, Options]]:
        """Each change of one number, and the options after it."""
        options = self._setup.options
        for key, numbers in changes.items():
            for number, value in numbers.items():
                options = self._options(self._edit_card(options, key[1], number, value).options)
                yield self.designs[key], number, value, options

    def setup(self, changes: Changes) -> Setup:
        """Raises `CardclashError` if the game does not take such a card."""
        options = [self._setup.options, *(step[-1] for step in self._steps(changes))][-1]
        return Setup(self._setup.game, options, self._setup.compiled)

    def with_any_change(self) -> Setup:
        """To choose players by, as `champion` may be another player once a card has changed."""
        key, design = next(each for each in self.designs.items() if each[1].numbers)
        name, number = next(iter(design.numbers.items()))
        return self.setup({key: {name: _neighbour(number)}})

    def _edited(self, changes: Changes) -> bytes | None:
        content: bytes | None = self._content
        for design, number, value, options in self._steps(changes):
            place, old = Place(self.out), design.numbers[number].value
            tries = with_number(content, place, design.face.title, old, value) if content else ()
            content = next((each for each in tries if self._read(each) == options), None)
        return content

    def tunable(self, key: CardKey) -> dict[str, CardNumber]:
        """The numbers that the file spells out for this card alone."""
        if key not in self._tunable:
            self._tunable[key] = {}
            for name, number in self.designs[key].numbers.items() if key in self.designs else ():
                with suppress(CardclashError):
                    if self._edited({key: {name: _neighbour(number)}}):
                        self._tunable[key][name] = number
        return self._tunable[key]

    def write(self, changes: Changes) -> None:
        if (content := self._edited(changes)) is None:
            raise CardclashError(f"these changes could not be written to {self.out}: {changes}")
        write_file(self.out, content)


def _neighbour(number: CardNumber) -> int:
    """Another value that it may have, or its own if it has no other."""
    place = number.values.index(number.value)
    return number.values[place - 1 if place else min(1, len(number.values) - 1)]
