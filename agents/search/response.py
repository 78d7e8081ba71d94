"""Search that knows whom it plays (Timbers and others, arXiv 2004.09677), and its files.

Its simulations have the target's network in the other seats. A *belief network* says which hidden
cards fit the way that the target has played, so that likely worlds are imagined more often.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from ...envs.engine.games import Games, Numbers
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ...envs.errors import CardclashError
from ...envs.storage import write_file
from ..checkpoint import Checkpoint, parse_record
from ..network import read_networks
from ..networks import MLP, Floats, Network, ValueNetwork
from ..stochastic import Weights, masked_softmax
from .guided import GuidedSearchAgent, policy_moves
from .ismcts import MAX_SIMULATIONS
from .lookahead import Values

RESPONSE_FORMAT = 1
RESPONSE_FILE, TARGET_FILE, BELIEF_FILE = (
    "response.json",
    "target.safetensors",
    "belief.safetensors",
)
SIMULATIONS = 192
#: Twice plain search's, so that the target has answered a move before the position is judged.
DEPTH = 12
#: Worlds are dealt at random and then drawn by their weights, out of this many for each one used.
CANDIDATE_WORLDS = 4


@dataclass(frozen=True)
class TargetModel:
    """What is known of the opponent."""

    #: Its own networks, or an imitation of it.
    network: Network
    value_network: ValueNetwork | None
    greedy: bool
    #: From what the target sees in a world, to the log of how much likelier that world is in games
    #: against it than among those that `redeal` makes. A game without secrets has none.
    belief: MLP | None


class ResponseRecord(BaseModel):
    """How a response's run folder plays."""

    format_version: int = RESPONSE_FORMAT
    #: For each decision. With 0, the policy plays its likeliest move.
    simulations: int = Field(ge=0, le=MAX_SIMULATIONS)
    greedy_target: bool
    has_belief: bool

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / RESPONSE_FILE
        return parse_record(cls, path.read_bytes(), path, RESPONSE_FORMAT)

    def target(self, folder: Path, setup: Setup) -> TargetModel:
        belief = _read_belief(folder / BELIEF_FILE, setup) if self.has_belief else None
        return TargetModel(*read_networks(folder / TARGET_FILE, setup), self.greedy_target, belief)


def _read_belief(path: Path, setup: Setup) -> MLP:
    belief = Checkpoint.read(path).network
    if not (isinstance(belief, MLP) and belief.has_value and belief.sizes[0] == setup.layout.size):
        raise CardclashError(f"{path} is no belief network of this game")
    return belief


def write_response(folder: Path, setup: Setup, target: TargetModel, simulations: int) -> None:
    """The record comes last, so that it never names a file that is not there."""
    made_for = setup.game.name, setup.game.version, setup.options_json
    Checkpoint(*made_for, target.network, {}, target.value_network).write(folder / TARGET_FILE)
    if target.belief:
        Checkpoint(*made_for, target.belief).write(folder / BELIEF_FILE)
    record = ResponseRecord(
        simulations=simulations, greedy_target=target.greedy, has_belief=bool(target.belief)
    )
    write_file(folder / RESPONSE_FILE, record.model_dump_json(indent=1))


def others_observations(games: Games, seats: Numbers) -> Floats:
    """By game, what each seat but this one sees."""
    players = games.setup.players
    others = (seats[:, None] + np.arange(1, players)) % players
    seen = games.observe(games.rows.repeat(players - 1), others.ravel())[0]
    return seen.reshape(len(seats), players - 1, -1)


class ResponseAgent(GuidedSearchAgent):
    """Guided search against one known opponent. It too sees only its view.

    It always plays the move that it rates highest, as a fixed opponent cannot punish that.
    """

    depth = DEPTH

    def __init__(
        self,
        network: Network,
        value_network: ValueNetwork | None,
        target: TargetModel,
        simulations: int = SIMULATIONS,
    ) -> None:
        super().__init__(network, value_network or target.value_network, simulations)
        self.target = target

    def weigh(self, views: View) -> Weights:
        merits = self._merits(views)
        return masked_softmax(merits, merits > -np.inf, greedy=True)

    def _imagine(self, views: View, roots: Numbers) -> NDArray[np.void]:
        """`roots` is in order. The worlds of one root are drawn from all that are dealt for it."""
        if self.target.belief is None:
            return super()._imagine(views, roots)
        dealt_for = roots.repeat(CANDIDATE_WORLDS)
        worlds = Games.holding(views.setup, super()._imagine(views, dealt_for))
        seen = others_observations(worlds, views.seats[dealt_for])
        logits = self.target.belief.values(seen.reshape(-1, seen.shape[2]))
        logits = logits.reshape(len(seen), -1).sum(axis=1, dtype=np.float64)
        _, firsts, root, counts = np.unique(dealt_for, True, True, True)
        weights = np.exp(logits - np.maximum.reduceat(logits, firsts)[root])
        # Systematic resampling: a root's weights add up to its number of worlds, which lie 1 apart.
        weights *= (counts / CANDIDATE_WORLDS / np.bincount(root, weights))[root]
        drawn = weights.cumsum().searchsorted(np.arange(len(roots)) + self.rng.random())
        own = root[::CANDIDATE_WORLDS]
        places: Numbers = drawn.clip(firsts[own], (firsts + counts - 1)[own])
        return worlds.states.take(places)

    def _moves(self, games: Games, rows: Numbers, seats: Numbers, uniforms: Values) -> Numbers:
        actions, own = np.empty_like(rows), games.player[rows] == seats
        players = (self.network, True, own), (self.target.network, self.target.greedy, ~own)
        for network, greedy, moving in players:
            actions[moving] = policy_moves(network, games, rows[moving], uniforms[moving], greedy)
        return actions
