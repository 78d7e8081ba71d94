"""Learning which hidden cards fit the way that a target has played.

A network is shown what the target sees in the true world of a game, and in some that `redeal` made
from the responder's view, and learns to pick the true one. Its logit is then the log of how much
likelier the target's play makes a world, which is the weight that search should give it.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from ..agents import Agent
from ..agents.networks import MLP, Floats
from ..agents.search.response import others_observations
from ..envs.adapters.seating import Seating
from ..envs.engine.games import Games
from ..envs.engine.information_state import games_for
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from .cores import single_threaded_torch
from .stages import LEARNING_RATE, fit

GAMES, DECOYS, WIDTH = 256, 7, 64
#: Decisions in a gradient step, and in the rounds of them that are shuffled together.
BATCH_SIZE, ROUND = 128, 4096


@single_threaded_torch()
def learn_belief(setup: Setup, responder: Agent, target: Agent, decisions: int, seed: int) -> MLP:
    """From this many of the responder's decisions in games against the target."""
    rng = np.random.default_rng(seed)
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        layers = [nn.Linear(setup.layout.size, WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 1)]
    nn.init.zeros_(layers[-1].weight)  # So that it begins with all worlds alike.
    module = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
    optimizer = torch.optim.Adam(module.parameters(), fused=True)

    def losses_of(seen: Tensor) -> Tensor:
        logits: Tensor = module(seen).sum(dim=(2, 3))
        return -logits.log_softmax(dim=1)[:, 0]

    examples, done = _examples(setup, responder, target, rng), 0
    while done < decisions:
        parts = [next(examples)]
        while sum(map(len, parts)) < min(ROUND, decisions - done):
            parts.append(next(examples))
        seen = torch.from_numpy(np.concatenate(parts))
        hands = torch.split(torch.from_numpy(rng.permutation(len(seen))), BATCH_SIZE)
        minibatches = ([seen[rows]] for rows in hands)
        fit(optimizer, LEARNING_RATE * (1 - done / decisions), losses_of, minibatches)
        done += len(seen)
    weights = [(each.weight.detach().numpy(), each.bias.detach().numpy()) for each in layers]
    # A network's only output is its value: a lone logit would never be worked out.
    return MLP(weights, "relu", critic=MLP(weights, "relu"))


def _examples(
    setup: Setup, responder: Agent, target: Agent, rng: np.random.Generator
) -> Iterator[Floats]:
    """By decision, world and other seat: what that seat sees. The true world is the first."""
    games = games_for([target], setup, GAMES)
    others = Seating.of_opponent(target, setup.players, GAMES)
    others.seed(int(rng.integers(2**63)))
    seats, rows = games.rows % setup.players, games.rows
    over = rows
    while True:
        games.start(over, rng.integers(2**63, size=len(over)))
        others.begin(over)
        own, actions = games.player == seats, np.zeros_like(rows)
        actions[~own] = others.choose(games, rows[~own], seats[~own] + 1)
        views = View.of(games, rows[own])
        actions[own] = responder.choose(views)
        if len(views := views.select(views.masks.sum(axis=1) > 1)):
            true = Games.holding(setup, games.states.take(views.rows))
            decoys = views.sample_worlds(DECOYS, int(rng.integers(2**63))).records()
            seen = others_observations(Games.holding(setup, decoys), views.seats.repeat(DECOYS))
            seen = seen.reshape(len(views), DECOYS, *seen.shape[1:])
            yield np.concatenate([others_observations(true, views.seats)[:, None], seen], axis=1)
        games.advance(rows, actions)
        games.settle(rows)
        over = rows[games.out[rows, seats]]
