"""Why a game was won or lost: how much was luck, and which moves cost the most."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arena.aivat import MOVES_AT_ONCE, Aivat, RecordedMoves
from ..arena.judges import Judge, find_judge
from ..arena.reports.review import costliest, review_html, review_text
from ..arena.stats.intervals import Floats
from ..arena.stats.stakes import Stakes
from ..envs.contract import seat_name
from ..envs.engine.games import Games
from ..envs.engine.rendering import scene_of
from ..envs.engine.setup import Setup
from .advice import coach
from .replay import Replay

REVIEW_FORMAT = 1
#: One game can afford more samples of chance than a tournament.
SAMPLES = 128


@dataclass(repr=False)
class Review:
    """What `cardclash.review` found. Printing it shows the report.

    Its figures are chances of winning, with a draw split between those who drew. In a game that
    pays amounts they are expected returns.

    Attributes:
        game: The game's id.
        seed: The seed that dealt it.
        standing: How it ended, in words.
        judge: Its `name`, and whether it is `exact`.
        pays_amounts: Whether the figures are returns.
        payoff_range: The least and the most that a figure can be.
        seats: A dict for each seat: `seat`, `player`, and `expected` before the deal, which `luck`
            and `play` add up to its `result`. `loss` is what the judge finds that its `decisions`
            gave away.
        chances: After the deal and after each move, every seat's figure.
        moves: A dict for each move: its `number` from 1, `seat`, `action`, `words`, what it
            led to as `events`, and each seat's `luck`. One that was a choice also has its `phase`,
            its `loss`, the `best` action with its `best_words`, and what the mover could expect
            after each, as `rating` and `best_rating`.

    Example:
        >>> from cardclash.play import Match
        >>> setup = cardclash.make("dice_duel").setup
        >>> match = Match(setup, [cardclash.load_agent("optimal", setup)] * 2, ["A", "B"], seed=0)
        >>> match.let_agents_move()
        >>> cardclash.review(match.replay()).costliest()
        []
    """

    game: str
    seed: int
    standing: str
    judge: dict[str, Any]
    pays_amounts: bool
    payoff_range: list[float]
    seats: list[dict[str, Any]]
    chances: list[list[float]]
    moves: list[dict[str, Any]]

    def costliest(self, count: int = 5, seat: int | None = None) -> list[dict[str, Any]]:
        """List the worst moves.

        Args:
            count: The most to list.
            seat: Whose moves. By default, everybody's.

        Returns:
            Those of `moves` that lost the most, the worst first.
        """
        return costliest(self.to_dict(), count, seat)

    def to_dict(self) -> dict[str, Any]:
        """Give the review as `--json` writes it.

        Returns:
            The attributes as plain values, with `format_version` and Cardclash's `version`.
        """
        return {"format_version": REVIEW_FORMAT, "version": version("cardclash"), **asdict(self)}

    def to_html(self) -> str:
        """Give the page that `--html` writes.

        Returns:
            One page, which has no scripts and fetches nothing.
        """
        return review_html(self.to_dict())

    def __repr__(self) -> str:
        return review_text(self.to_dict())


def review(replay: Replay | dict[str, Any] | str | Path, judge: str | Path | None = None) -> Review:
    """Go through a finished game, and tell its luck from its play.

    Args:
        replay: A `Replay`, the path of one, or its parsed JSON.
        judge: A checkpoint or a run folder whose value network judges. By default it is the solver
            where that values moves, and otherwise `champion`.

    Returns:
        Each side's chances through the game, its luck, and what each move lost.

    Example:
        >>> from cardclash.play import Match
        >>> setup = cardclash.make("dice_duel").setup
        >>> match = Match(setup, [cardclash.load_agent("random", setup)] * 2, ["A", "B"], seed=0)
        >>> match.let_agents_move()
        >>> cardclash.review(match.replay()).judge["exact"]
        True
    """
    if isinstance(replay, str | Path):
        replay = Replay.read(replay)
    elif not isinstance(replay, Replay):
        replay = Replay.from_json(replay, f"this {type(replay).__name__}")
    setup = replay.setup()
    before, standing_in = _positions(replay, setup)
    judging, stakes = coach(find_judge(setup, judge)), Stakes.of(setup)
    actions = np.array([setup.action_id(action) for action in replay.actions], np.int64)
    expected, shares, luck, choices = _judged(
        setup, replay.seed, before, actions, ~standing_in, judging
    )
    moves, standing = _told(replay, setup, choices)
    for move, lucky in zip(moves, luck[1:], strict=True):
        move["luck"] = (stakes.unit * lucky).tolist()
    results = stakes.shares(np.array(replay.rewards))
    seats = []
    for seat, player in enumerate(replay.players):
        losses = [move["loss"] for move in moves if move["seat"] == seat and "loss" in move]
        lucky = luck[:, seat].sum()
        figures = {
            "expected": stakes.figure(expected[seat]),
            "luck": stakes.unit * lucky,
            "play": stakes.unit * (results[seat] - expected[seat] - lucky),
            "result": stakes.figure(results[seat]),
            "loss": sum(losses),
        }
        named = {"seat": seat_name(seat), "player": player, "decisions": len(losses)}
        seats.append(named | {key: float(figure) for key, figure in figures.items()})
    return Review(
        game=setup.game.id,
        seed=replay.seed,
        standing=standing,
        judge=judging.describe(),
        pays_amounts=stakes.amounts,
        payoff_range=[stakes.figure(0.0), stakes.figure(1.0)],
        seats=seats,
        chances=stakes.figure(shares).tolist(),
        moves=moves,
    )


#: By a move's place in the game: the best action, its share, the loss of share, and the phase.
Choices = dict[int, tuple[int, float, float, str]]


def _positions(replay: Replay, setup: Setup) -> tuple[NDArray[np.void], NDArray[np.bool_]]:
    """By move: the state before it, and whether a stand-in made it."""
    found = [(game.games.states.copy(), game.stand_in_move) for game in replay.positions(setup)]
    states = np.concatenate([state for state, _ in found]).view(setup.state_type.dtype)
    count = len(replay.actions)
    return states[:count], np.array([move is not None for _, move in found[:count]], np.bool_)


def _judged(
    setup: Setup, seed: int, before: Any, actions: Any, own: Any, judge: Judge
) -> tuple[Floats, Floats, Floats, Choices]:
    """The shares before the deal; the shares and the luck after it and each move; the choices."""
    aivat = Aivat(setup, np.array([seed], np.int64), SAMPLES)
    expected, dealt = aivat.deals(judge)
    shares, luck, choices = [dealt], [dealt - expected], {}
    for first in range(0, len(actions), MOVES_AT_ONCE):
        part = slice(first, first + MOVES_AT_ONCE)
        after = Games.holding(setup, before[part])
        after.advance(after.rows, actions[part])
        moves = RecordedMoves(np.zeros_like(after.rows), actions[part], before[part], after.states)
        shares.append(aivat.shares(judge, moves.after))
        luck.append(aivat.luck(judge, moves))
        judged = aivat.decisions(judge, moves, own[part])
        for place, *choice in zip(*(each.tolist() for each in judged), strict=True):
            choices[first + place] = tuple(choice)
    return expected[0], np.concatenate(shares), np.concatenate(luck), choices


def _told(replay: Replay, setup: Setup, choices: Choices) -> tuple[list[dict[str, Any]], str]:
    """The moves in words, and how the game ended."""
    moves: list[dict[str, Any]] = []
    told, names, stakes = 0, setup.action_names, Stakes.of(setup)
    for place, game in enumerate(replay.positions(setup)):
        if 0 < place <= len(moves):
            moves[-1]["events"] = game.log(None, told)
        told = game.log_length(None)
        if place >= len(replay.actions):
            continue
        # `game.scene` would list no moves for a seat that a stand-in plays.
        scene = scene_of(game.games, 0, game.mover, np.flatnonzero(game.mask).tolist())
        words = {move.action: move.label for move in scene.moves}
        action = setup.legal_action(replay.actions[place], game.mask)
        move: dict[str, Any] = {
            "number": place + 1,
            "seat": game.mover,
            "action": names[action],
            "words": words[action],
        }
        if place in choices:
            best, share, loss, phase = choices[place]
            move |= {
                "phase": phase,
                "loss": stakes.unit * loss,
                "best": names[best],
                "best_words": words[best],
                "rating": stakes.figure(share - loss),
                "best_rating": stakes.figure(share),
            }
        moves.append(move)
    return moves, game.standing
