"""A tournament's result."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np

from ..envs.contract import seat_name
from ..envs.engine.setup import Setup
from .entries import Entry
from .exploitability import Exploitability
from .judges import Judges
from .reports.tournament import tournament_csv, tournament_text
from .reports.tournament_page import tournament_html
from .stats.equilibrium import nash_weights, shortest_cycles
from .stats.intervals import Floats, Grouped
from .stats.ratings import rate
from .stats.stakes import Stakes
from .tally import Lengths, Tally, pairs_of

RESULT_FORMAT = 1
#: An agent's pairs, each with the side that it took.
Sides = list[tuple[Tally, int]]


@dataclass(frozen=True)
class TournamentConfig:
    """The arguments of a tournament that decide its result."""

    seed: int
    games: int
    precision: float | None = None
    move_time: float | None = None
    fresh_deals: bool = False
    adjust_luck: bool = False
    review: bool = False


@dataclass(repr=False)
class Result:
    """What `cardclash.evaluate` found. Printing it shows the leaderboard and each pair's results.

    Every `ci95` is a 95% interval, as a list of its two ends.

    Attributes:
        game: The game's name.
        game_version: The version of its rules.
        options: All of the game's options.
        players: The number of seats.
        seed: The seed that was asked for.
        games: The games that were asked for, for each pair.
        precision: The precision that was asked for, if any.
        agents: A dict for each agent, in the order given: `name`, `spec`, `version`,
            `checkpoint_sha256`, `rating`, `ci95`, `exploitability`, `exploitability_note`,
            `exploitability_lower_bound`, `regret`, `regret_note`, `loss`, `nash_weight`,
            `forfeits` and `first_forfeit`. A figure that cannot be given is None, and its note
            says why.
        pairs: A dict for each pair that played, from the side of its first agent: `a`, `b`,
            `games`, `wins`, `draws`, `losses`, `truncated`, `forfeits`, `score`, `ci95`,
            `mean_return`, `return_ci95`, `by_seat` and `variance_ratio`.
        seats: Each seat's `score`, `ci95`, `mean_return` and `return_ci95` over all games.
        lengths: The decisions in a game: `mean`, `ci95`, `p05`, `median`, `p95` and `counts`.
        move_time: The seconds that users' agents had for a move, if they were limited.
        fresh_deals: Whether every game had a deal of its own.
        pays_amounts: Whether the game pays amounts, such as chips, and not just wins.
        partial: Whether the tournament was stopped early. Pairs that had not played by then are
            left out, and agents that had not played have no rating.
        adjust_luck: Whether the pairs have `adjusted_score`, `adjusted_ci95`, `adjusted_return`,
            `adjusted_return_ci95` and `adjusted_variance_ratio`, and the ratings go by those.
        review: Whether the agents' `loss` was asked for.
        luck_judge: Who judged the luck, if anyone: its `name`, and whether it is `exact`.
        loss_judge: The same for losses and regret.
        cycles: Lists of agents in which each clearly beats the next, and the last the first.

    Example:
        >>> result = cardclash.evaluate("combat", ["heuristic", "random"], 200, exact=False)
        >>> max(result.agents, key=lambda agent: agent["rating"])["name"]
        'heuristic'
    """

    game: str
    game_version: int
    options: dict[str, Any]
    players: int
    seed: int
    games: int
    precision: float | None
    agents: list[dict[str, Any]]
    pairs: list[dict[str, Any]]
    seats: list[dict[str, Any]]
    lengths: dict[str, Any]
    move_time: float | None = None
    fresh_deals: bool = False
    pays_amounts: bool = False
    partial: bool = False
    adjust_luck: bool = False
    review: bool = False
    luck_judge: dict[str, Any] | None = None
    loss_judge: dict[str, Any] | None = None
    cycles: list[list[str]] = field(default_factory=list)

    @property
    def games_played(self) -> int:
        """The games of all pairs together."""
        return sum(pair["games"] for pair in self.pairs)

    def to_dict(self) -> dict[str, Any]:
        """Give the result as `--json` writes it.

        Returns:
            The attributes as plain values, with `format_version` and Cardclash's `version`.

        Example:
            >>> cardclash.evaluate("combat", ["random"] * 2, 10, exact=False).to_dict()["games"]
            10
        """
        return {"format_version": RESULT_FORMAT, "version": version("cardclash"), **asdict(self)}

    def to_csv(self) -> str:
        """Give the pairs as `--csv` writes them.

        Returns:
            CSV text with a header, and a row for each pair.

        Example:
            >>> cardclash.evaluate("combat", ["random"] * 2, 10, exact=False).to_csv()[:14]
            'a,b,games,wins'
        """
        return tournament_csv(self.to_dict())

    def to_html(self, command: str | None = None) -> str:
        """Give the report that `--html` writes.

        Args:
            command: The command to show for repeating the tournament. By default it is worked out
                from the result.

        Returns:
            One page, which has no scripts and fetches nothing.

        Example:
            >>> page = cardclash.evaluate("combat", ["random"] * 2, 10, exact=False).to_html()
            >>> "Leaderboard" in page
            True
        """
        return tournament_html(self.to_dict(), command)

    def __repr__(self) -> str:
        return tournament_text(self.to_dict())


def summarise(
    setup: Setup,
    config: TournamentConfig,
    entries: list[Entry],
    tallies: list[Tally],
    exploitabilities: list[Exploitability],
    judges: Judges,
    partial: bool,
) -> Result:
    """`tallies` are those of the pairs that have played."""
    stakes, agents = Stakes.of(setup), []
    for index, (entry, exploitability) in enumerate(zip(entries, exploitabilities, strict=True)):
        sides = [(tally, side) for tally in tallies for side in tally.sides_of(index)]
        agents.append(_agent(entry, exploitability, sides))
        if sides and judges.loss and judges.loss.exact:
            agents[index] |= _regret(sides)
        if config.review:
            agents[index]["loss"] = _losses(sides, stakes)
    if tallies:
        # Pairs take turns, beginning with all of the first agent's, so those who have played are
        # the first few, and their games link them all.
        pairs = [(tally.a, tally.b) for tally in tallies]
        shares = [tally.rated_shares for tally in tallies]
        ratings = rate(pairs, shares, setup.players, stakes.odds, config.seed)
        for agent, (rating, interval) in zip(agents, ratings, strict=False):
            agent |= {"rating": rating, "ci95": interval}
    if tallies and len(tallies) == len(pairs_of(len(entries), setup.players)):
        for agent, weight in zip(agents, nash_weights(_leads(tallies, len(agents))), strict=True):
            agent["nash_weight"] = round(float(weight), 6)
    lengths = sum((tally.lengths for tally in tallies), Lengths())
    return Result(
        game=setup.game.name,
        game_version=setup.game.version,
        options=setup.options.model_dump(mode="json"),
        players=setup.players,
        **asdict(config),
        agents=agents,
        pairs=[_pair(tally, entries) for tally in tallies],
        seats=[_seat(seat, tallies) for seat in range(setup.players) if tallies],
        lengths=lengths.describe(setup.options.max_steps),
        pays_amounts=stakes.amounts,
        partial=partial,
        luck_judge=judges.luck.describe() if judges.luck else None,
        loss_judge=judges.loss.describe() if judges.loss else None,
        cycles=[
            [entries[at].name for at in each] for each in shortest_cycles(_clear_wins(tallies))
        ],
    )


def _leads(tallies: list[Tally], agents: int) -> Floats:
    """By agent and opponent. With more than two seats, both directions of a pair count alike."""
    leads = np.zeros((agents, agents))
    for tally in tallies:
        leads[tally.a, tally.b] = tally.stakes.as_return(tally.best_share.value)
    return (leads - leads.T).round(12)


def _clear_wins(tallies: list[Tally]) -> list[tuple[int, int]]:
    """Winners and losers. With more than two seats, one must thrive among copies of the other."""
    wins = []
    for tally in tallies:
        low, high = tally.stakes.return_interval(tally.best_share)
        if low > 0:
            wins.append((tally.a, tally.b))
        elif high < 0 and tally.players == 2:
            wins.append((tally.b, tally.a))
    return [win for win in wins if win[::-1] not in wins]


def _agent(entry: Entry, exploitability: Exploitability, sides: Sides) -> dict[str, Any]:
    first = next(filter(None, (tally.first_forfeits[side] for tally, side in sides)), None)
    return {
        "name": entry.name,
        "spec": entry.spec,
        "version": entry.version,
        "checkpoint_sha256": entry.checkpoint_sha256,
        "rating": None,
        "ci95": None,
        "exploitability": exploitability.figure,
        "exploitability_note": exploitability.why_not,
        "exploitability_lower_bound": None,
        "regret": None,
        "regret_note": None,
        "loss": None,
        "nash_weight": None,
        "forfeits": sum(tally.forfeits[side] for tally, side in sides),
        "first_forfeit": asdict(first) if first else None,
    }


def _regret(sides: Sides) -> dict[str, Any]:
    # A forfeit ends a game before all its mistakes are made, which would flatter both sides.
    losses = Grouped()
    for tally, side in sides:
        if not any(tally.forfeits):
            totals = sum(tally.losses[side].values(), Grouped()).totals
            losses += Grouped(totals, tally.deals * tally.players)
    if not losses.count or any(tally.forfeits[side] for tally, side in sides):
        return {"regret_note": "forfeits cut its games short"}
    regret = losses.amount(scale=1)
    return {"regret": {"mean": regret.value, "ci95": regret.interval()}}


def _losses(sides: Sides, stakes: Stakes) -> dict[str, Any] | None:
    """An agent's mean loss for a decision, in all and by phase."""
    phases = defaultdict[str, Grouped](Grouped)
    for tally, side in sides:
        for phase, losses in tally.losses[side].items():
            phases[phase] += losses

    def describe(losses: Grouped) -> dict[str, Any]:
        mean = losses.amount(scale=1).within(0, 1) * stakes.unit
        return {"mean": mean.value, "ci95": mean.interval(), "decisions": losses.count}

    by_phase = {phase: describe(each) for phase, each in sorted(phases.items()) if each.count}
    return describe(sum(phases.values(), Grouped())) | {"by_phase": by_phase} if by_phase else None


def _seat(seat: int, tallies: list[Tally]) -> dict[str, Any]:
    scores = sum((Grouped(each.seat_scores[:, seat], each.deals) for each in tallies), Grouped())
    shares = sum((Grouped(each.seat_shares[:, seat], each.deals) for each in tallies), Grouped())
    deals = max(tally.score.count for tally in tallies)
    figures = tallies[0].stakes.describe(scores.share(deals), shares.share(deals))
    return {"seat": seat_name(seat), **figures}


def _pair(tally: Tally, entries: list[Entry]) -> dict[str, Any]:
    describe = tally.stakes.describe
    pair = {
        "a": entries[tally.a].name,
        "b": entries[tally.b].name,
        "games": tally.outcomes.total(),
        "wins": tally.outcomes[1.0],
        "draws": tally.outcomes[0.5],
        "losses": tally.outcomes[0.0],
        "truncated": tally.truncated,
        "forfeits": sum(tally.forfeits),
        **describe(tally.score, tally.share),
        # From the counts, as a sum of thirds is not exact.
        "score": (tally.outcomes[1.0] + tally.outcomes[0.5] / 2) / tally.outcomes.total(),
        "by_seat": [
            {"seat": seat_name(seat), **describe(tally.by_seat[seat], tally.share_by_seat[seat])}
            for seat in range(tally.players)
        ],
        "variance_ratio": tally.variance_ratio(tally.score, tally.share),
    }
    if (score := tally.adjusted_score) and (share := tally.adjusted_share):
        adjusted = describe(score, share)
        adjusted["variance_ratio"] = tally.variance_ratio(score.mean, share.mean)
        pair |= {f"adjusted_{key.removeprefix('mean_')}": each for key, each in adjusted.items()}
    return pair
