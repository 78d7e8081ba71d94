"""Self-play PPO in one file, with a critic that sees both hands. It needs the `train` extra.

python examples/self_play_ppo.py [UPDATES]
"""

import sys
import time
from collections.abc import Iterator

import torch
from torch import nn

import cardclash

GAME, UPDATES = "combat", 300
DECISIONS, BATCH_SIZE = 8192, 2048
LEARNING_RATE, CLIP = 0.01, 0.2
#: Combat's best play is mixed, and self-play circles around it unless some entropy stays.
ENTROPY = 0.03


def network(inputs: int, outputs: int) -> nn.Module:
    hidden = [nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh()]
    return nn.Sequential(*hidden, nn.Linear(64, outputs))


class Actor(nn.Module):
    """It sees one seat's observation. With `act`, it is also an agent for tournaments."""

    batched = True

    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.layers = network(inputs, actions)

    def forward(self, observations: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        """The log of each action's chance."""
        return self.layers(observations).masked_fill(~masks, -1e8).log_softmax(dim=1)

    @torch.no_grad()
    def probabilities(self, view: cardclash.View):
        return self(torch.tensor(view.observations), torch.tensor(view.masks).bool()).exp().numpy()

    def act(self, view: cardclash.View):
        return torch.multinomial(torch.tensor(self.probabilities(view)), 1)[:, 0].numpy()


def loss_of(batch: cardclash.Rollout, actor: Actor, critic: nn.Module) -> torch.Tensor:
    log_chances = actor(batch.observations, batch.masks)
    ratios = (log_chances.gather(1, batch.actions[:, None])[:, 0] - batch.log_chances).exp()
    advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
    gain = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
    entropy = -(log_chances.exp() * log_chances).sum(dim=1)
    error = (critic(batch.states)[:, 0] - batch.returns).square()
    return (0.5 * error - gain - ENTROPY * entropy).mean()


def learn(game, updates: int, seed: int = 0) -> Iterator[tuple[int, Actor]]:
    """Yields the steps so far and the agent, after each update."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # The networks are too small to share out.
    collector = cardclash.Collector(
        game, num_envs=2048, seed=seed, gae_lambda=0.5, full_state=True, arrays="torch"
    )
    actor = Actor(collector.observation_size, collector.action_count)
    critic = network(collector.state_size, 1)
    weights = [*actor.parameters(), *critic.parameters()]
    optimizer = torch.optim.Adam(weights, eps=1e-5)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        rollout = collector.collect(actor, DECISIONS, critic)
        for rows in torch.randperm(DECISIONS).split(BATCH_SIZE):
            optimizer.zero_grad()
            loss_of(rollout[rows], actor, critic).backward()
            nn.utils.clip_grad_norm_(weights, 0.5)
            optimizer.step()
        yield (update + 1) * DECISIONS, actor


def main() -> None:
    began = time.perf_counter()
    *_, (_, actor) = learn(GAME, int(sys.argv[1]) if len(sys.argv) > 1 else UPDATES)
    print(cardclash.evaluate(GAME, {"mine": actor, "random": "random"}, games=4000))
    print(f"\nThat took {time.perf_counter() - began:.0f} s.")


if __name__ == "__main__":
    main()
