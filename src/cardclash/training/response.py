"""A lower bound on exploitability, from a response that is trained to beat just one target."""

import math
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..agents import Agent
from ..agents.checkpoint import POLICY_FILE, Checkpoint, sha256_of
from ..agents.network import NetworkAgent, read_networks
from ..agents.networks import MLP, CardNetwork
from ..agents.policy import PolicyAgent
from ..agents.search.ismcts import MAX_SIMULATIONS
from ..agents.search.response import (
    SIMULATIONS,
    TARGET_FILE,
    ResponseAgent,
    TargetModel,
    write_response,
)
from ..agents.solvers.solution import Solution
from ..agents.spec import AgentSpec
from ..arena.entries import Entry, load_entries
from ..arena.judges import NetworkJudge
from ..arena.match import Block
from ..arena.schedule import Progress, Scheduler
from ..arena.stats.stakes import Stakes
from ..arena.tally import Tally
from ..arena.tournament import MAX_GAMES
from ..envs.contract import Game
from ..envs.engine.seeds import derived_seed
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, collected_notes, true_or_false, whole_number
from ..envs.registry import set_up
from ..envs.runtime.processes import open_workers
from .run.evaluator import SLOW_GAMES
from .run.folder import RUN_FILE, Run, locked, read_record
from .settings import settings_for
from .train import require_training, train

BELIEF_SEEDS, TRIAL_DEALS, FRESH_DEALS = range(7, 10)
#: Unless more are asked for. A fixed target is learned far sooner than a champion's self-play.
MOST_STEPS = 3_000_000
#: A target's weights play well, which noise or a high rate for their value network would spoil.
MOST_ENTROPY, MOST_VALUE_RATE = 0.005, 0.001
#: An imitation may be so sure of itself that PPO would never try the moves that beat the target.
IMITATION_ENTROPY = 0.05
SAVES = 4
#: For each step of training: the decisions of an imitation, and those for the belief network.
IMITATION_SHARE, BELIEF_SHARE = 1 / 10, 1 / 16
#: Likewise the moves of the games that measure the policy, and at most those that measure search.
POLICY_MOVES, SEARCH_MOVES = 2, 1 / 12
FEWEST_POLICY_GAMES, FEWEST_SEARCH_GAMES = 2000, 64
#: The trial that chooses between the two has at most this share of those games.
TRIAL_SHARE = 1 / 4
#: Search plays few games, so to be worth its wider interval it must lead by this many errors.
SURE_LEAD = 2.5
#: It is then measured until its interval reaches about this share of its return to each side.
PRECISION = 0.2


@dataclass(frozen=True)
class Response:
    """What `cardclash.best_response` found.

    Attributes:
        agent: The response. If it lost, this is the target itself, which wins exactly 0.
        mean_return: What it wins from the target, on deals that played no part in training or
            choosing it. This is a lower bound on the target's exploitability, and never below 0.
        ci95: The 95% interval of that, as `[low, high]`.
        games: The games that measured it.
        simulations: Those of its search for each decision, or 0 if it does better without.
        run: The record of its training.

    Example:
        >>> small = {"num_envs": 32, "score_games": 20}
        >>> found = cardclash.best_response("combat", "easy", "answer", 256, settings=small)
        >>> 0 <= found.ci95[0] <= found.mean_return <= found.ci95[1]
        True
    """

    agent: Agent
    mean_return: float
    ci95: list[float]
    games: int
    simulations: int
    run: Run

    def __repr__(self) -> str:
        low, high = self.ci95
        how = f"search of {self.simulations:,} simulations" if self.simulations else "no search"
        return (
            f"Response(mean return {self.mean_return:.3f} [{low:.3f}, {high:.3f}] in "
            f"{self.games:,} games, after {self.run.steps:,} steps, with {how})"
        )


def best_response(
    game: str | Game | Setup,
    agent: Any,
    out: str | Path,
    steps: int | None = None,
    seed: int = 0,
    *,
    games: int | None = None,
    simulations: int | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = True,
    command: str | None = None,
    progress: Callable[[int, Run], None] | None = None,
    games_progress: Progress | None = None,
    **options: Any,
) -> Response:
    """Train a player to beat one agent, for a lower bound on that agent's exploitability.

    It starts from the target's own weights, or from an imitation of a target that has none, and
    learns on by PPO. Then it adds search that knows the target, if a trial shows that to pay. With
    more than two players, every other seat has a copy of the target. This needs the `train` extra.
    Ctrl-C saves the run and then raises `KeyboardInterrupt`.

    Args:
        game: A game's id, a `Game`, or an env's `setup`.
        agent: The target: anything that `load_agent` takes.
        out: The run folder. Afterwards its path plays as the response wherever an agent is asked
            for.
        steps: The decisions of PPO. By default, as in `train`, but at most 3 million.
        seed: Decides the training and the deals.
        games: The games that measure it. By default they grow with `steps`.
        simulations: Those of its search for each decision, or 0 for no search. By default, 192 or
            0, as the trial decides.
        settings: Training settings by name, as for `train`.
        resume: Whether to carry on a response to this target that `out` already holds. More
            `steps` extend a finished one.
        command: What the run records as the command that made it.
        progress: Called around every PPO update, with the steps done and the `Run` as last saved.
        games_progress: Called after training, with the games played so far and the games planned.
        **options: The game's options.

    Returns:
        The response and what it wins. A true best response may win more, so a high figure proves
        a weakness and a low one proves little.

    Example:
        >>> small = {"num_envs": 32, "score_games": 20}
        >>> found = cardclash.best_response("combat", "medium", "response", 256, settings=small)
        >>> found.mean_return >= 0
        True
        >>> agent = cardclash.load_agent("response", "combat")
    """
    setup, folder = set_up(game, **options), Path(out).expanduser()
    seed, resume = whole_number("seed", seed, 0), true_or_false("resume", resume)
    asked = dict(settings or {}) | ({} if steps is None else {"steps": steps})
    check_response(setup, asked, games, simulations)
    agent = str(agent) if isinstance(agent, AgentSpec) else agent
    (target,) = load_entries([agent], setup)
    command = command or (
        f"cardclash.best_response({setup.game.name!r}, {target.spec!r}, {str(out)!r}, "
        f"{steps=}, {seed=})"
    )
    with tempfile.TemporaryDirectory(prefix="cardclash-") as scratch:
        start, model = _weights_of(agent, target.agent, setup, Path(scratch))
        if model and not _keeps_shape(setup, model, asked):
            start = None
        if resume and (folder / RUN_FILE).is_file() and read_record(folder).state:
            _require_same_target(read_record(folder), target, start, setup, folder)
            start = None
        else:
            asked = _usual_settings(setup, asked, None if start else target.spec) | asked
        run = train(
            setup.game,
            folder,
            seed=seed,
            resume=resume,
            opponents=[agent],
            init=start,
            settings=asked,
            command=command,
            progress=progress,
            **setup.options_json,
        )
    with locked(folder):
        sparring = _Sparring(setup, target, seed, games_progress)
        model = model or _imitation_in(folder, run, setup)
        return _measured(sparring, folder, run, model, games, simulations)


def check_response(
    setup: Setup, settings: Mapping[str, Any], games: Any = None, simulations: Any = None
) -> None:
    """Raise for whatever can be known to be wrong before the target is."""
    settings_for(setup.game, settings)
    if games is not None:
        whole_number("games", games, 1, MAX_GAMES)
    if simulations is not None:
        whole_number("simulations", simulations, 0, MAX_SIMULATIONS)
    require_training("a best response")


def _weights_of(
    given: Any, agent: Agent, setup: Setup, scratch: Path
) -> tuple[str | None, TargetModel | None]:
    """Where the target's weights are, as `train` takes them, and its networks. Or Nones."""
    network, greedy = getattr(agent, "network", None), getattr(agent, "greedy", False) is True
    is_spec = isinstance(given, str | os.PathLike) and not isinstance(agent, Solution | PolicyAgent)
    if is_spec and (path := AgentSpec.parse(given).weights(setup)):
        with collected_notes():
            stored, value_network = read_networks(path, setup)
        own = network if isinstance(network, MLP | CardNetwork) else stored
        return str(AgentSpec.parse(given)), TargetModel(own, value_network, greedy, None)
    if not isinstance(network, MLP | CardNetwork):
        return None, None
    path = scratch / TARGET_FILE
    Checkpoint(setup.game.name, setup.game.version, setup.options_json, network).write(path)
    return str(path), TargetModel(network, None, greedy, None)


def _keeps_shape(setup: Setup, model: TargetModel, asked: Mapping[str, Any]) -> bool:
    """A network of another shape cannot take the target's weights, so it imitates them."""
    shape = model.network.settings | (model.value_network.settings if model.value_network else {})
    settings = settings_for(setup.game, shape | dict(asked))
    return all(getattr(settings, name) == value for name, value in shape.items())


def _usual_settings(setup: Setup, asked: Mapping[str, Any], teacher: str | None) -> dict[str, Any]:
    """Where a response's settings differ from those of the game's self-play."""
    usual = settings_for(setup.game, asked)
    steps = usual.steps if "steps" in asked else min(usual.steps, MOST_STEPS)
    settings: dict[str, Any] = {
        "steps": steps,
        "save_every": min(usual.save_every, math.ceil(steps / SAVES)),
        "final_entropy": 0,
        "varied_share": 0,
        "house_rules_share": 0,
        "value_after": 0,
    }
    if teacher is None:
        settings["entropy"] = min(usual.entropy, MOST_ENTROPY)
        settings["value_learning_rate"] = min(usual.value_learning_rate, MOST_VALUE_RATE)
        return settings
    imitation = {"teacher": teacher, "imitation_steps": math.ceil(steps * IMITATION_SHARE)}
    return settings | imitation | {"entropy": IMITATION_ENTROPY}


def _require_same_target(
    run: Run, target: Entry, start: str | None, setup: Setup, folder: Path
) -> None:
    weights = start and AgentSpec.parse(start).weights(setup)
    has_changed = weights and run.init and run.init.get("sha256") != sha256_of(weights)
    if run.opponents != [target.spec] or has_changed:
        raise CardclashError(
            f"{folder} holds a run that is no response to {target.spec}"
            f"{' as it is now' if run.opponents == [target.spec] else ''}: choose another folder"
        )


def _imitation_in(folder: Path, run: Run, setup: Setup) -> TargetModel:
    """The save from before PPO. If that has been cleared away, the nearest thing to it."""
    paths = (folder / name for name in (run.pool[0].file, TARGET_FILE, POLICY_FILE))
    return TargetModel(
        read_networks(next(filter(Path.is_file, paths)), setup)[0], None, False, None
    )


class _Sparring:
    """Games against the target."""

    def __init__(self, setup: Setup, target: Entry, seed: int, progress: Progress | None) -> None:
        self.setup, self.target, self.seed, self._progress = setup, target, seed, progress

    def play(self, agent: Agent, games: float, key: int, tally: Tally | None = None) -> Tally:
        """On the deals of `key`, until `tally` has this many games."""
        setup, target, tally = self.setup, self.target, tally or Tally(0, 1, Stakes.of(self.setup))
        deals = range(tally.score.count, math.ceil(games / setup.players))
        # Taking the luck out is worth its time only where the games are slow.
        values = agent.value_network if isinstance(agent, ResponseAgent) else None
        judge = NetworkJudge("response", values) if values else None
        block = Block(
            setup, agent, target.agent, derived_seed(self.seed, key), deals, luck_judge=judge
        )
        with open_workers(1, None) as run_all:
            for _, played in Scheduler(run_all, False, self._progress).play([block]):
                tally.add(played)
                if failed := tally.first_forfeits[1]:
                    raise CardclashError(f"the target {target.name} failed: {failed.error}")
        return tally


def _measured(
    sparring: _Sparring,
    folder: Path,
    run: Run,
    model: TargetModel,
    games: int | None,
    simulations: int | None,
) -> Response:
    """Choose between the policy and search, note that in the folder, and play the fresh deals."""
    setup, target = sparring.setup, sparring.target.agent
    network, value_network = read_networks(folder / POLICY_FILE, setup)
    policy = NetworkAgent(network, greedy=True)
    fewest = SLOW_GAMES if target.slow else FEWEST_POLICY_GAMES
    trial = sparring.play(policy, fewest * TRIAL_SHARE, TRIAL_DEALS)
    length = trial.lengths.mean(setup.options.max_steps).value
    policy_games = max(run.steps * POLICY_MOVES / length, fewest)
    search_games = max(run.steps * SEARCH_MOVES / length, FEWEST_SEARCH_GAMES)
    if simulations is None and search_games * TRIAL_SHARE < FEWEST_SEARCH_GAMES:
        simulations = 0
    if simulations != 0 and setup.game.hidden:
        from .belief import learn_belief

        count, seed = math.ceil(run.steps * BELIEF_SHARE), derived_seed(sparring.seed, BELIEF_SEEDS)
        model = replace(model, belief=learn_belief(setup, policy, target, count, seed))
    search = ResponseAgent(network, value_network, model, simulations or SIMULATIONS)
    if simulations is None:
        to_beat = sparring.play(policy, policy_games * TRIAL_SHARE, TRIAL_DEALS, trial).share.value
        search_games = _try_search(sparring, search, to_beat, search_games)
        simulations = search.simulations if search_games else 0
    write_response(folder, setup, model, simulations)

    chosen, count_by_default = (search, search_games) if simulations else (policy, policy_games)
    tally = sparring.play(chosen, games or count_by_default, FRESH_DEALS)
    won = tally.stakes.as_return(tally.best_share.value)
    ci95 = [max(end, 0.0) for end in tally.stakes.return_interval(tally.best_share)]
    chosen.seed(sparring.seed)
    chosen.made_for, played = setup.game, tally.score.count * setup.players
    return Response(chosen if won > 0 else target, max(won, 0.0), ci95, played, simulations, run)


def _try_search(sparring: _Sparring, search: Agent, to_beat: float, most: float) -> float:
    """How many games to measure it on, or 0 if it does not surely beat the policy's share."""
    tally, doublings = None, int(math.log2(most * TRIAL_SHARE / FEWEST_SEARCH_GAMES))
    for games in (most * TRIAL_SHARE / 2**left for left in range(doublings, -1, -1)):
        tally = sparring.play(search, games, TRIAL_DEALS, tally)
        low, high = tally.best_share.interval(SURE_LEAD)
        if low > to_beat:
            worst, best = tally.stakes.return_interval(tally.best_share)
            wanted = PRECISION * tally.stakes.as_return(tally.best_share.value)
            needed = games * ((best - worst) / 2 / wanted) ** 2 if wanted > 0 else most
            return min(max(needed, games), most)
        if high < to_beat:
            break
    return 0
