"""Policy-space response oracles (arXiv 1711.00832) on Leduc poker. It needs the `train` extra.

python examples/psro.py [UPDATES] [SEED] > psro.csv

A population grows by one response at a time, which PPO trains against the mixture of the others
that none of them beats. That mixture is the agent.
"""

import copy
import sys
import time
from collections.abc import Iterator

import numpy as np
import torch
from leduc import LEDUC
from scipy.optimize import linprog
from self_play_ppo import Actor, loss_of, network

import cardclash

UPDATES, DECISIONS, BATCH_SIZE, LEARNING_RATE = 216, 4096, 1024, 0.005
#: The updates that make one response, and its games against each member of the population.
RESPONSE_UPDATES, GAMES = 12, 2000


def equilibrium(returns: np.ndarray) -> np.ndarray:
    """The weights of a mixture that loses to no member. `returns` is by member and opponent."""
    count = len(returns)
    found = linprog(np.zeros(count), -returns.T, np.zeros(count), np.ones((1, count)), [1])
    return found.x


def returns_against(game, response: Actor, population: list[Actor], seed: int) -> list[float]:
    members = dict(zip(map(str, range(len(population))), population, strict=True))
    league = cardclash.League(game, members, latest_share=0, baseline_share=1, seed=seed)
    collector = cardclash.Collector(game, 8192, league, seed, arrays="torch")
    collector.collect_games(response.forward, GAMES * len(population))
    return [each["mean_return"] for each in league.standings().values()]


def learn(game, updates: int, seed: int = 0) -> Iterator[tuple[int, dict[Actor, float]]]:
    """Yields the steps so far and the mixture, after each response."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # The networks are too small to share out.
    setup, seeds = cardclash.make(game).setup, np.random.default_rng(seed)
    inputs, actions = setup.observation_space().shape[0], len(setup.action_names)
    population, returns = [Actor(inputs, actions)], np.zeros((1, 1))
    mixture, critic = {population[0]: 1.0}, network(2 * inputs, 1)
    for done in range(0, updates, RESPONSE_UPDATES):
        own_seed = int(seeds.integers(2**62))
        collector = cardclash.Collector(
            setup, 2048, mixture, own_seed, gae_lambda=0.5, full_state=True, arrays="torch"
        )
        # It keeps what the last response knew of the game, but none of its habits.
        response = copy.deepcopy(population[-1])
        response.layers[-1].reset_parameters()
        optimizer = torch.optim.Adam([*response.parameters(), *critic.parameters()], LEARNING_RATE)
        for _ in range(RESPONSE_UPDATES):
            rollout = collector.collect(response.forward, DECISIONS, critic)
            for rows in torch.randperm(DECISIONS).split(BATCH_SIZE):
                optimizer.zero_grad()
                loss_of(rollout[rows], response, critic).backward()
                optimizer.step()
        won = np.array(returns_against(setup, response, population, own_seed))
        returns = np.block([[returns, -won[:, None]], [won, 0]])
        population.append(response)
        weighted = zip(population, equilibrium(returns), strict=True)
        mixture = {member: weight for member, weight in weighted if weight > 0}
        yield (done + RESPONSE_UPDATES) * DECISIONS, mixture


def main() -> None:
    print("step,seconds,exploitability")
    updates = int(sys.argv[1]) if len(sys.argv) > 1 else UPDATES
    seed, began = int(sys.argv[2]) if len(sys.argv) > 2 else 0, time.process_time()
    for steps, agent in learn(LEDUC, updates, seed):
        seconds = time.process_time() - began
        print(f"{steps},{seconds:.2f},{cardclash.exploitability(LEDUC, agent):.4f}")


if __name__ == "__main__":
    main()
