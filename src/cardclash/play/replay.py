"""The replay format. `docs/formats.md` describes it."""

import json
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field

from ..envs.engine.seeds import SEED_MASK
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError
from ..envs.registry import find_game
from ..envs.storage import check_format, write_file
from ..envs.userfiles.formats import parse_json
from ..envs.userfiles.text import read_text, without_files
from ..envs.validation import validate
from .record import Conclusion, Departure, RecordedGame

#: Version 2 has `departures`. A replay that needs none is written as version 1.
REPLAY_FORMAT = 2


class Replay(BaseModel):
    """A finished game, as its seed and its moves. Playing them again gives every position.

    Attributes:
        format_version: The version of the file format.
        game: The game's name.
        game_version: The version of its rules.
        options: All of the game's options.
        cards: The shipped cards as they were, where the options name no others.
        seed: The seed that dealt the game.
        players: Who sat in each seat.
        versions: For each seat, which version of a shipped opponent played, such as
            `"champion-v0"`, or None. Older replays have no list.
        actions: Every move in order, forced ones too, by name or id.
        ending: Its `how` is `played_out`, `truncated`, `conceded` or `forfeited`, and its `seat`
            is who did one of the last two.
        departures: In a game of three or more, each seat that conceded or forfeited: `how`, `seat`,
            and `after` how many actions.
        rewards: What each seat won or lost.

    Example:
        >>> from cardclash.play import Match, Replay
        >>> setup = cardclash.make("combat").setup
        >>> match = Match(setup, [cardclash.load_agent("random", setup)] * 2, ["Ann", "Bo"], seed=0)
        >>> match.let_agents_move()
        >>> match.replay().write("game.json")
        >>> replay = Replay.read("game.json")
        >>> [game.standing for game in replay.positions()][0]
        'player_0 to move.'
    """

    model_config = ConfigDict(frozen=True)

    format_version: int
    game: str
    game_version: int
    options: dict[str, Any]
    cards: Any = None
    seed: Annotated[int, Field(ge=0, le=SEED_MASK)]
    players: list[str]
    versions: list[str | None] | None = None
    actions: list[str | int]
    ending: Conclusion
    departures: list[Departure] = []
    rewards: list[float]

    @classmethod
    def of(
        cls, played: RecordedGame, players: list[str], versions: list[str | None] | None = None
    ) -> Self:
        """Make the replay of a finished game.

        Args:
            played: The game, such as a `Match`.
            players: Who sat in each seat.
            versions: For each seat, the version of a shipped opponent, or None.

        Returns:
            The replay.
        """
        setup, options = played.setup, played.setup.options_in(played.games.states[0])
        if played.ending is None:
            raise CardclashError("the game is not over, and its replay would show hidden cards")
        departures = played.departures if setup.players > 2 else []
        return cls(
            format_version=REPLAY_FORMAT if departures else 1,
            game=setup.game.name,
            game_version=setup.game.version,
            options=options.model_dump(mode="json"),
            cards=options.shipped_cards_in_use(),
            seed=played.seed,
            players=players,
            versions=versions,
            actions=[setup.action_names[action] for action in played.actions],
            ending=played.ending,
            departures=departures,
            rewards=played.rewards,
        )

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """Read a replay file.

        Args:
            path: The file.

        Returns:
            The replay. Its moves are checked only as they are played, as by `check`.
        """
        return cls.from_json(parse_json(read_text(path), path), str(path))

    @classmethod
    def from_json(cls, content: Any, source: str = "this file") -> Self:
        """Make a replay from the parsed content of a file.

        Args:
            content: What `json.loads` gave.
            source: What errors should call it.

        Returns:
            The replay.
        """
        if not isinstance(content, dict) or not {"format_version", "actions"} <= content.keys():
            raise CardclashError(f"{source} is not a Cardclash replay")
        check_format(source, content["format_version"], REPLAY_FORMAT)
        try:
            return validate(cls, content, "its")
        except CardclashError as error:
            raise CardclashError(f"{source} is a damaged replay: {error}") from None

    def to_text(self) -> str:
        """Give the replay as a file holds it.

        Returns:
            One line of JSON.
        """
        return json.dumps(self.model_dump(mode="json")) + "\n"

    def write(self, path: str | Path) -> None:
        """Save the replay.

        Args:
            path: The file to write. Missing folders are made.
        """
        write_file(Path(path), self.to_text())

    def setup(self) -> Setup:
        """Find the game that was played.

        Returns:
            The game, in the replay's version and with its options.
        """
        newest = find_game(self.game)
        try:
            game = find_game(f"{newest.name}-v{self.game_version}")
        except CardclashError:
            raise CardclashError(
                f"the replay is of {newest.name}-v{self.game_version}, and this Cardclash has "
                f"{newest.id}: open it with the release that saved it"
            ) from None
        options = self.options if self.cards is None else self.options | {"cards": self.cards}
        try:
            with without_files():
                return Setup(
                    game,
                    validate(game.options, {**game.defaults, **options}, f"{game.name} option"),
                )
        except CardclashError as error:
            raise _damaged(str(error)) from None

    def positions(self, setup: Setup | None = None) -> Iterator[RecordedGame]:
        """Play the game again.

        Args:
            setup: The result of `setup()`, if it is at hand already.

        Yields:
            The game at the start, after each action, and after a concession or a forfeit that ended
            it. It is the same object each time, so read what you need before going on.

        Raises:
            CardclashError: If a move is illegal, or the moves lead to another ending.
        """
        game = RecordedGame(setup or self.setup(), self.seed)
        if len(self.players) != game.setup.players:
            raise _damaged(f"it names {len(self.players)} players for {game.setup.players} seats")
        waiting = deque(self.departures)
        for made in range(len(self.actions)):
            _depart(game, waiting)
            yield game
            if game.ending:
                raise _damaged(f"the game is over before action {made + 1} of {len(self.actions)}")
            try:
                game.play(self.actions[made])
            except CardclashError as error:
                raise _damaged(f"action {made + 1} is an {error}") from None
        yield game
        how, seat = self.ending.how, self.ending.seat
        if not game.ending and how in ("conceded", "forfeited") and seat is not None:
            if waiting:
                _depart(game, waiting)
            else:
                self._end_for_all(game, Departure(how=how, seat=seat, after=len(game.actions)))
            yield game
        if waiting:
            raise _damaged("its departures are out of order, or come after its end")
        if (game.ending, game.rewards) != (self.ending, self.rewards):
            raise _damaged("its actions do not lead to the ending that it records")

    def _end_for_all(self, game: RecordedGame, departure: Departure) -> None:
        """In version 1, one seat's giving up ends the game, and the others share what it pays."""
        _depart(game, deque([departure]), ends_game=True)
        if game.setup.players > 2 and game.setup.game.payoff:  # Those who were out shared too.
            game.rewards = self.rewards

    def check(self, setup: Setup | None = None) -> int:
        """Play the game through, and raise `CardclashError` if the replay is damaged.

        Args:
            setup: The result of `setup()`, if it is at hand already.

        Returns:
            The number of positions.
        """
        return sum(1 for _ in self.positions(setup))


def _damaged(cause: str) -> CardclashError:
    return CardclashError(f"the replay is damaged: {cause}")


def _depart(game: RecordedGame, waiting: deque[Departure], ends_game: bool = False) -> None:
    while waiting and waiting[0].after == len(game.actions):
        departure = waiting.popleft()
        try:
            game.give_up(departure.seat, departure.how, ends_game)
        except CardclashError as error:
            raise _damaged(str(error)) from None
