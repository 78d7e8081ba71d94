"""Held-out evaluation: which save of a run is the best."""

from collections.abc import Callable, Mapping
from itertools import permutations

import numpy as np

from ...agents import Agent
from ...arena.exploitability import exploitability, is_exact
from ...arena.tally import Tally
from ...arena.tournament import play_pair
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError, note
from ..rollout.variety import with_generated_cards
from .folder import Run, Save

SLOW_GAMES = 200
FINALISTS, PLAY_OFF_FACTOR = 3, 5
SAVE_DEALS, PLAY_OFF_DEALS, WINNER_DEALS = range(3)


class Evaluator:
    """Scores saves against the baselines."""

    def __init__(self, setup: Setup, run: Run, baselines: Mapping[str, Agent], seed: int) -> None:
        self.setup, self.baselines, self.seed = setup, baselines, seed
        #: Where the finalists play: a run that learns on generated cards is judged on those too.
        self._grounds = [
            setup,
            *([with_generated_cards(setup)] if run.settings["varied_share"] else []),
        ]
        self.games = run.settings["score_games"]
        # Against fixed opponents the aim is to beat them, however exploitable that makes one.
        self._self_play = not run.opponents
        # Saves are ranked by one measure, so a run that began without this one goes on so.
        self._pool = run.pool
        has_had_it = all(save.exploitability is not None for save in run.pool)
        self._is_exact = self._self_play and has_had_it and is_exact(setup)

    def _exploitability(self, agent: Agent) -> float | None:
        try:
            return exploitability(self.setup, agent) if self._is_exact else None
        except CardclashError as reason:
            note(f"saves are ranked by their scores, as {reason}")
            self._is_exact = False
            for save in self._pool:
                save.exploitability = None
            return None

    def _tallies(self, setup: Setup, agent: Agent, games: int, seed: int) -> dict[str, Tally]:
        tallies = {}
        for name, baseline in self.baselines.items():
            count = min(games, SLOW_GAMES) if baseline.slow else games
            tally = play_pair(setup, agent, baseline, count, seed)
            if failed := tally.first_forfeits[1]:
                raise CardclashError(f"the opponent {name} failed: {failed.error}")
            tallies[name] = tally
        return tallies

    def assess(self, agent: Agent, steps: int, deals: int = SAVE_DEALS) -> Save:
        """On deals that training never sees, the same at every save."""
        tallies = self._tallies(self.setup, agent, self.games, self.seed + deals)
        paid = {name: each for name, each in tallies.items() if each.stakes.amounts}
        return Save(
            steps=steps,
            file=f"pool/{steps:012d}.safetensors",
            scores={name: each.score.value for name, each in tallies.items()},
            ci95={name: each.score.interval() for name, each in tallies.items()},
            returns={name: each.stakes.as_return(each.share.value) for name, each in paid.items()},
            return_ci95={
                name: each.stakes.return_interval(each.share) for name, each in paid.items()
            },
            exploitability=self._exploitability(agent),
        )

    def play_off(self, pool: list[Save], agent_in: Callable[[str], Agent]) -> Save:
        """The best of many noisy scores is mostly the luckiest, so the leaders and the last save
        play again, more games on new deals. The save from before PPO began is no candidate."""
        candidates = [save for save in pool if save.steps] or pool
        # Of equal policies, the later one has the better value network.
        leaders = sorted(candidates, key=lambda save: (-save.merit, -save.steps))[:FINALISTS]
        if self._is_exact or len(leaders) == 1:
            return leaders[0]

        finalists = leaders if pool[-1] in leaders else [*leaders, pool[-1]]
        agents = [agent_in(save.file) for save in finalists]
        games, seed = PLAY_OFF_FACTOR * self.games, self.seed + PLAY_OFF_DEALS
        figures: list[list[float]] = [[] for _ in agents]
        for setup in self._grounds:
            for own, agent in enumerate(agents):
                figures[own] += map(_figure, self._tallies(setup, agent, games, seed).values())
            # What punishes weak baselines hardest is often not the strongest, so they meet too.
            for own, other in permutations(range(len(agents)), 2) if self._self_play else ():
                tally = play_pair(setup, agents[own], agents[other], games, seed)
                figures[own].append(_figure(tally))
        place = int(np.mean(figures, axis=1).argmax())
        # The scores that got it here flatter it, so it keeps those from deals that chose nothing.
        winner, fair = finalists[place], self.assess(agents[place], 0, WINNER_DEALS)
        winner.scores, winner.returns = fair.scores, fair.returns
        winner.ci95, winner.return_ci95 = fair.ci95, fair.return_ci95
        return winner


def _figure(tally: Tally) -> float:
    return (tally.share if tally.stakes.amounts else tally.score).value
