"""How balanced a game is, for its designer."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from typing import Any

from ...agents.spec import MASTER, AgentSpec, playable_agents
from ...envs.contract import Game
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError, note, true_or_false, whole_number
from ...envs.protocol import is_users
from ...envs.registry import find_game, set_up
from ...envs.runtime.clock import Clock, checked_move_time
from ...envs.runtime.processes import open_workers
from ..entries import load_entries
from ..match import Block
from ..reports.balance import balance_html, balance_text
from ..schedule import Progress, Scheduler, keeping_partial_result
from ..stats.stakes import Stakes
from ..tournament import DEFAULT_GAMES, MAX_GAMES
from .study import Study, swept_settings

BALANCE_FORMAT = 1
CARD_GAMES, SLOW_FACTOR, MOST_CARD_GAMES = 2000, 20, 100_000
#: The strongest agent that a game has and that is quick enough for thousands of games.
PREFERRED_AGENTS = ("optimal", "champion", "heuristic", "search")


@dataclass(repr=False)
class Balance:
    """What `cardclash.balance` found. Printing it shows the report.

    Attributes:
        game: The game's name.
        game_version: The version of its rules.
        agent: The name of the agent that played.
        games: The games that were asked for, behind each figure.
        seed: The seed that was asked for.
        settings: A dict for each column of the report: `label`, `options`, `players`, `games`,
            `seats`, `draws`, `lengths`, `truncated`, `forfeits`, `first_forfeit`, `skill` and
            `components`. Each seat, the skill and each component has a `score` with its `ci95`,
            and a `mean_return` with its `return_ci95`. After the first column, figures also have a
            `difference` from that one's, with its `difference_ci95`.
        agent_version: Which version of a shipped opponent played, such as `"champion-v0"`.
        move_time: The seconds that a user's agent had for a move, if they were limited.
        fresh_deals: Whether every game had a deal of its own.
        pays_amounts: Whether the game pays amounts, such as chips, and not just wins.
        partial: Whether the study was stopped early. A figure that had no games by then is empty.
        sweep: In a sweep, the card's `kind` and `name`, its `number`, and its `values`, one for
            each column. `crossed_with` lists the same for any further sweeps.

    Example:
        >>> study = cardclash.balance("combat", "heuristic", 1000)
        >>> first, second = study.settings[0]["seats"]
        >>> first["score"] > second["score"]
        True
    """

    game: str
    game_version: int
    agent: str
    games: int
    seed: int
    settings: list[dict[str, Any]]
    agent_version: str | None = None
    move_time: float | None = None
    fresh_deals: bool = False
    pays_amounts: bool = False
    partial: bool = False
    sweep: dict[str, Any] | None = None

    @property
    def games_played(self) -> int:
        """The games of the agent against itself, in all settings together."""
        return sum(setting["games"] for setting in self.settings)

    def to_dict(self) -> dict[str, Any]:
        """Give the study as `--json` writes it.

        Returns:
            The attributes as plain values, with `format_version` and Cardclash's `version`.

        Example:
            >>> cardclash.balance("combat", "random", 10).to_dict()["agent"]
            'random'
        """
        return {"format_version": BALANCE_FORMAT, "version": version("cardclash"), **asdict(self)}

    def to_html(self) -> str:
        """Give the report that `--html` writes.

        Returns:
            One page, which has no scripts and fetches nothing.

        Example:
            >>> "drawn games" in cardclash.balance("combat", "random", 10).to_html()
            True
        """
        return balance_html(self.to_dict())

    def __repr__(self) -> str:
        return balance_text(self.to_dict())


def balance(
    game: str | Game,
    agent: Any = None,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    *,
    compare: Mapping[str, Any] | None = None,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    move_time: float | None = None,
    fresh_deals: bool = False,
    sweep: str | Sequence[str] | None = None,
    card_games: int | None = None,
    **options: Any,
) -> Balance:
    """Measure a game's design: seat advantage, length, room for skill, and each card's strength.

    One agent plays against itself, and against `random`.

    Args:
        game: A game's id, such as `"combat"`, or a `Game`.
        agent: Who plays: anything that `load_agent` takes. By default it is the first of `optimal`,
            `champion`, `heuristic` and `search` that the game has.
        games: The games behind each figure.
        seed: Decides the deals and the agent's luck.
        compare: Options to change for a second column, such as `{"lead": "alternate"}`.
        workers: Processes to play in, which helps agents of your own. Built-in agents use every
            core without them. The result does not depend on either.
        ray: The address of a Ray cluster to play on, or `"auto"`.
        progress: Called now and then with the games played so far and the games planned.
        move_time: Seconds that an agent of yours may take over one move before it forfeits the
            game. Without it there is no limit. Built-in agents are never timed.
        fresh_deals: Give every game a deal of its own, for an agent that remembers earlier games.
        sweep: One number of one card, and the values to try it at: `"Riftfang.attack=6..11"`. Each
            value gets a column. With a list of sweeps, each combination of values does.
        card_games: The deals on which each card is tried by changing it alone. By default as many
            as `games`, or a twentieth of that for a slow agent or one of yours, but 2,000 at most.
        **options: The game's options, for all columns.

    Returns:
        The figures, each with a 95% interval. Printing it shows the report.

    Raises:
        CardclashError: If an argument is wrong or the agent cannot be loaded.
        KeyboardInterrupt: On Ctrl-C, as usual. Once play has begun, the exception's
            `partial_result` is a `Balance` of the games that were finished.

    Example:
        >>> study = cardclash.balance("combat", "heuristic", 500, compare={"lead": "alternate"})
        >>> [setting["label"] for setting in study.settings]
        ['default', 'lead=alternate']
    """
    game = find_game(game)
    games, seed = whole_number("games", games, 1, MAX_GAMES), whole_number("seed", seed, 0)
    move_time, fresh_deals = checked_move_time(move_time), true_or_false("fresh_deals", fresh_deals)
    if card_games is not None:
        card_games = whole_number("card_games", card_games, 0, MOST_CARD_GAMES)
    if card_games and not game.trials:
        raise CardclashError(f"{game.name} has no cards that are tried one by one, for card_games")
    setups, sweeps = _settings(game, options, compare, sweep)
    if agent is None:
        shared = set.intersection(*(set(playable_agents(setup)) for setup in setups.values()))
        agent = next(name for name in PREFERRED_AGENTS if name in shared)
    agent, study = _same_in_all(agent, list(setups.values())), Study(sweeps)
    for label, setup in setups.items():
        entry, baseline = load_entries([agent, "random"], setup)
        clock = Clock(entry.name, move_time)
        self_play = Block(
            setup,
            entry.agent,
            entry.agent,
            seed,
            range(games),
            rotate=False,
            keep_states=True,
            clocks=(clock, clock),
            fresh_deals=fresh_deals,
        )
        if card_games is None:
            is_slow = entry.agent.slow or is_users(entry.agent)
            card_games = min(math.ceil(games / SLOW_FACTOR) if is_slow else games, CARD_GAMES)
        study.plan(label, self_play, baseline.agent, card_games)

    def result(partial: bool) -> Balance:
        return Balance(
            game.name,
            game.version,
            entry.name,
            games,
            seed,
            study.columns(),
            agent_version=entry.version,
            move_time=move_time,
            fresh_deals=fresh_deals,
            pays_amounts=Stakes.of(setup).amounts,
            partial=partial,
            sweep=sweeps[0] | {"crossed_with": sweeps[1:]} if sweeps else None,
        )

    with keeping_partial_result(lambda: result(partial=True)):
        with open_workers(workers, ray) as run_all:
            study.play(Scheduler(run_all, ray is not None, progress))
        return result(partial=False)


def _same_in_all(agent: Any, setups: list[Setup]) -> Any:
    """Columns must differ by their options, and not by who plays as `champion` under each."""
    if not isinstance(agent, str):
        return agent
    spec, (first, *others) = AgentSpec.parse(agent), setups
    if spec.name == MASTER or len({spec.substitute(setup) for setup in setups}) == 1:
        return agent
    shared = spec.resolve(first, others=others)
    note(f"{spec} plays as {shared}, which suits every column")
    return replace(shared, label=spec.label or str(shared))


def _settings(
    game: Game, options: dict[str, Any], compare: Mapping[str, Any] | None, sweep: Any
) -> tuple[dict[str, Setup], list[dict[str, Any]]]:
    """By the labels of their columns, and the sweeps that they come from."""
    given = set_up(game, **options)
    if sweep not in (None, [], ()):
        if compare:
            raise CardclashError(
                "a study either sweeps or compares; use --option for the other change"
            )
        return swept_settings(sweep if isinstance(sweep, list | tuple) else [sweep], given, options)
    setups = {"as given" if options else "default": given}
    if compare:
        label = " ".join(
            f"{name}={value}" if isinstance(value, int | str) else f"other {name}"
            for name, value in compare.items()
        )
        setups[label] = set_up(game, **{**options, **compare})
    return setups, []
