"""Neural fictitious self-play (arXiv 1603.01121) on Leduc poker. It needs the `train` extra.

python examples/nfsp.py [UPDATES] [SEED] > nfsp.csv

One network learns a best response by Q-learning. A second imitates all that the first has ever
played, and it is this average that nears an equilibrium.
"""

import sys
import time
from collections.abc import Iterator

import torch
from leduc import LEDUC
from self_play_ppo import Actor, network

import cardclash

UPDATES, DECISIONS, BATCH_SIZE, LEARNING_RATE = 240, 4096, 512, 0.01
#: The share of games in which the response meets itself, and not the average.
ANTICIPATION = 0.1
EXPLORATION, RESERVOIR = 0.3, 500_000


def learn(game, updates: int, seed: int = 0) -> Iterator[tuple[int, Actor]]:
    """Yields the steps so far and the average policy, after each update."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # The networks are too small to share out.
    setup = cardclash.make(game).setup
    inputs, actions = setup.observation_space().shape[0], len(setup.action_names)
    average, values = Actor(inputs, actions), network(inputs, actions)
    shares = {"latest_share": ANTICIPATION, "baseline_share": 1 - ANTICIPATION}
    league = cardclash.League(setup, {"average": average}, seed=seed, **shares)
    collector = cardclash.Collector(setup, 2048, league, seed, arrays="torch")
    optimizer = torch.optim.Adam(
        [{"params": each.parameters()} for each in (average, values)], LEARNING_RATE
    )
    seen, legal = torch.zeros(RESERVOIR, inputs), torch.zeros(RESERVOIR, actions, dtype=torch.bool)
    played, count = torch.zeros(RESERVOIR, 1, dtype=torch.long), 0

    def respond(observations: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        best = values(observations).masked_fill(~masks, -torch.inf).argmax(dim=1)
        exploring = EXPLORATION * masks / masks.sum(dim=1, keepdim=True)
        return ((1 - EXPLORATION) * torch.eye(actions)[best] + exploring).clamp(1e-9).log()

    for update in range(updates):
        # The average settles, but the response must keep up with it to the end.
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        rollout = collector.collect(respond, DECISIONS)
        with torch.no_grad():
            after = values(rollout.next_observations).masked_fill(~rollout.next_masks, -1)
            targets = rollout.rewards + after.amax(dim=1) * rollout.next_masks.any(dim=1)

        # The reservoir keeps an even sample of all its moves, but for those that were exploring.
        meant = rollout[rollout.log_chances.exp() > 0.5]
        numbers = count + torch.arange(len(meant))
        places = numbers.where(numbers < RESERVOIR, (torch.rand(len(meant)) * numbers).long())
        meant, places, count = (
            meant[places < RESERVOIR],
            places[places < RESERVOIR],
            count + len(meant),
        )
        seen[places], legal[places], played[places, 0] = (
            meant.observations,
            meant.masks,
            meant.actions,
        )

        for rows in torch.randperm(DECISIONS).split(BATCH_SIZE):
            guesses = values(rollout.observations[rows]).gather(1, rollout.actions[rows, None])
            drawn = torch.randint(min(count, RESERVOIR), (BATCH_SIZE,))
            likelihood = average(seen[drawn], legal[drawn]).gather(1, played[drawn])
            optimizer.zero_grad()
            ((guesses[:, 0] - targets[rows]).square().mean() - likelihood.mean()).backward()
            optimizer.step()
        yield (update + 1) * DECISIONS, average


def main() -> None:
    print("step,seconds,exploitability")
    updates = int(sys.argv[1]) if len(sys.argv) > 1 else UPDATES
    seed, began = int(sys.argv[2]) if len(sys.argv) > 2 else 0, time.process_time()
    for steps, agent in learn(LEDUC, updates, seed):
        seconds = time.process_time() - began
        print(f"{steps},{seconds:.2f},{cardclash.exploitability(LEDUC, agent):.4f}")


if __name__ == "__main__":
    main()
