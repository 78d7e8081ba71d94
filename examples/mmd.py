"""Magnetic mirror descent (arXiv 2206.05825) on Leduc poker. It needs the `train` extra.

python examples/mmd.py [UPDATES] [SEED] > mmd.csv

It is self-play by policy gradient, with two pulls on the policy: towards the one before, and
towards a magnet, which here is random play. They damp its circling around the equilibrium.
"""

import sys
import time
from collections.abc import Iterator

import torch
from leduc import LEDUC
from self_play_ppo import Actor, network

import cardclash

UPDATES, DECISIONS, BATCH_SIZE, LEARNING_RATE = 400, 4096, 1024, 0.005
#: The pulls, as shares of the largest stake. The magnet's fades, and so does the bias that it adds.
FIRST_MAGNET, LAST_MAGNET, PROXIMITY = 0.08, 0.025, 0.3


def learn(game, updates: int, seed: int = 0) -> Iterator[tuple[int, Actor]]:
    """Yields the steps so far and the agent, after each update."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # The networks are too small to share out.
    collector = cardclash.Collector(
        game, num_envs=2048, seed=seed, gae_lambda=0.5, full_state=True, arrays="torch"
    )
    actor = Actor(collector.observation_size, collector.action_count)
    critic = network(collector.state_size, 1)
    # Without momentum, which would add to the circling.
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], betas=(0.0, 0.99))
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        magnet = FIRST_MAGNET * (LAST_MAGNET / FIRST_MAGNET) ** (update / updates)
        rollout = collector.collect(actor.forward, DECISIONS, critic)
        with torch.no_grad():
            before = actor(rollout.observations, rollout.masks)
        for rows in torch.randperm(DECISIONS).split(BATCH_SIZE):
            batch = rollout[rows]
            logs = actor(batch.observations, batch.masks)
            ratios = (logs.gather(1, batch.actions[:, None])[:, 0] - batch.log_chances).exp()
            # Both are Kullback-Leibler divergences, the first of them up to a constant.
            pulls = (logs.exp() * (magnet * logs + PROXIMITY * (logs - before[rows]))).sum(dim=1)
            error = (critic(batch.states)[:, 0] - batch.returns).square()
            optimizer.zero_grad()
            (error + pulls - ratios * batch.advantages).mean().backward()
            optimizer.step()
        yield (update + 1) * DECISIONS, actor


def main() -> None:
    print("step,seconds,exploitability")
    updates = int(sys.argv[1]) if len(sys.argv) > 1 else UPDATES
    seed, began = int(sys.argv[2]) if len(sys.argv) > 2 else 0, time.process_time()
    for steps, agent in learn(LEDUC, updates, seed):
        seconds = time.process_time() - began
        print(f"{steps},{seconds:.2f},{cardclash.exploitability(LEDUC, agent):.4f}")


if __name__ == "__main__":
    main()
