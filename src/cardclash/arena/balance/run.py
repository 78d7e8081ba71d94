"""How balanced a game is, for its designer."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...envs.contract import Game
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError, true_or_false, whole_number
from ...envs.registry import find_game, set_up
from ...envs.runtime.clock import checked_move_time
from ...envs.runtime.processes import open_workers
from ..schedule import Progress, Scheduler, keeping_partial_result
from ..stats.stakes import Stakes
from ..tournament import DEFAULT_GAMES, MAX_GAMES
from .players import Players, choose_players
from .result import Balance
from .study import Study, find_cards
from .sweeps import swept_settings
from .tuning.card_file import CardFile
from .tuning.tuner import Tuner

MOST_CARD_GAMES = 100_000
#: A tuned card gets this many times the usual games, before and after.
CHECKING_FACTOR = 3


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
    judge: Any = None,
    only: str | Sequence[str] | None = None,
    tune: str | os.PathLike[str] | None = None,
    tuning_progress: Callable[[str], None] | None = None,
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
        card_games: The deals on which a card is tried by changing it alone, on average. By default
            as many as `games`, or a twentieth of that for a slow agent or one of yours, but 2,000
            at most.
        judge: Who checks the verdicts on cards, or `"none"`. By default it is the first of
            `heuristic`, `champion` and `search@32` that is not `agent`. `optimal` is not checked.
        only: The name of a card, or a list of them. No others are tried, or tuned.
        tune: A file to write: a copy of the option `cards`, with the numbers of uneven cards
            changed as little as will make them even. The study then shows those cards before and
            after, on deals that the tuning never saw.
        tuning_progress: Called with a sentence whenever the tuning turns to something else.
        **options: The game's options, for all columns.

    Returns:
        The figures, each with a 95% interval. Printing it shows the report.

    Raises:
        CardclashError: If an argument is wrong or the agent cannot be loaded.
        KeyboardInterrupt: On Ctrl-C, as usual. Once play has begun, the exception's
            `partial_result` is a `Balance` of the games that were finished. A tuned file has the
            best numbers that were found by then.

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
    if (card_games or judge is not None) and not game.trials:
        flag = "card_games" if card_games else "judge"
        raise CardclashError(f"{game.name} has no cards that are tried one by one, for {flag}")
    setups, sweeps = _settings(game, options, compare, sweep)
    given, names = next(iter(setups.values())), [only] if isinstance(only, str) else only
    if (names or tune is not None) and (sweeps or card_games == 0):
        raise CardclashError("only and tune need cards to be tried: drop sweep, or card_games=0")
    if tune is not None and compare:
        raise CardclashError("tuning compares before and after; use --option for the other change")
    cards = find_cards(names, setups.values()) if names else None
    file = None if tune is None else CardFile(given, options.get("cards"), Path(tune).expanduser())
    met = [*setups.values(), *([file.with_any_change()] if file else [])]
    chosen = choose_players(agent, judge, met, tries_cards=bool(game.trials) and card_games != 0)
    players = Players(chosen, games, seed, card_games, move_time, fresh_deals)
    tuner = file and Tuner(file, players, cards, tuning_progress or (lambda sentence: None))
    swept = {(each["kind"], each["name"]) for each in sweeps}
    study = Study(players, setups, swept or cards, is_sweep=bool(sweeps))

    def result(partial: bool) -> Balance:
        first, *second = players.entries
        return Balance(
            game.name,
            game.version,
            first.name,
            games,
            seed,
            study.reports(),
            agent_version=first.version,
            move_time=move_time,
            fresh_deals=fresh_deals,
            pays_amounts=Stakes.of(given).amounts,
            partial=partial,
            sweep=sweeps[0] | {"crossed_with": sweeps[1:]} if sweeps else None,
            judge=second[0].name if second else None,
            tuning=tuner.describe() if tuner else None,
        )

    with keeping_partial_result(lambda: result(partial=True)):
        with open_workers(workers, ray) as run_all:
            scheduler = Scheduler(run_all, ray is not None, progress)
            if file and tuner:
                tuner.run(scheduler)
                study = _before_and_after(tuner, file, players) or study
            study.play(scheduler)
        return result(partial=False)


def _before_and_after(tuner: Tuner, file: CardFile, players: Players) -> Study | None:
    if not tuner.changes:
        return None
    card_games = CHECKING_FACTOR * players.games_for_a_card(players.entries[0].agent)
    setups = {"before": file.setup({}), "after": file.setup(tuner.changes)}
    checking = replace(players, card_games=card_games)
    return Study(checking, setups, set(tuner.changes), is_adaptive=False)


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
