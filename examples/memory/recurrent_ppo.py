"""PPO with memory in one file: attention over the last events, and a GRU from move to move.

python examples/memory/recurrent_ppo.py [UPDATES] [OUT.onnx]

It needs the `train` extra, and the `onnx` extra to write the agent as a file.
"""

import sys
from collections.abc import Iterator

import torch
from torch import nn

import cardclash

UPDATES, DECISIONS, MINIBATCHES = 100, 8192, 8
LEARNING_RATE, CLIP, ENTROPY = 0.01, 0.2, 0.01
#: The events that it is shown, and the moves that a gradient goes back through.
EVENTS, SPAN = 32, 4
WIDTH, HEADS = 64, 2
#: An event's six numbers are names, such as a card's. So many of them are told apart.
NAMES = 32


class Attention(nn.Module):
    """Finds the events that matter in a position. Its keys and values are their numbers, one-hot.

    Products with one-hot vectors are a lookup and a count, which a CPU does quickly.
    """

    def __init__(self) -> None:
        super().__init__()
        self.queries = nn.Linear(WIDTH, HEADS * 6 * NAMES)
        self.answers = nn.Linear(HEADS * 6 * NAMES, WIDTH)
        self.fading = nn.Parameter(torch.zeros(HEADS, 1))

    def forward(self, seen, history, history_length) -> torch.Tensor:
        ones = (history.long() % NAMES + NAMES * torch.arange(6)).flatten(1)
        ones = ones[:, None].expand(-1, HEADS, -1)
        queries = self.queries(seen).unflatten(1, (HEADS, -1))
        scores = queries.gather(2, ones).unflatten(2, (EVENTS, 6)).sum(dim=3)
        ages = history_length[:, None, None] - 1 - torch.arange(EVENTS)
        scores, filled = scores - self.fading * ages / EVENTS, ages >= 0
        weights = scores.masked_fill(~filled, -1e8).softmax(dim=2) * filled
        spread = weights[..., None].expand(-1, -1, -1, 6).flatten(2)
        return self.answers(torch.zeros_like(queries).scatter_add(2, ones, spread).flatten(1))


class Policy(nn.Module):
    """Without `memory` it is the same network, with no events and a state that stays at 0."""

    def __init__(self, inputs: int, actions: int, memory: bool) -> None:
        super().__init__()
        # These two are how a collector, a tournament and a league know what to keep for it.
        self.needs_events = EVENTS if memory else 0
        self.register_buffer("initial_state", torch.zeros(WIDTH))
        self.encoder = nn.Sequential(nn.Linear(inputs, WIDTH), nn.Tanh())
        self.attention, self.gru = Attention(), nn.GRUCell(WIDTH, WIDTH)
        self.actor, self.critic = nn.Linear(WIDTH, actions), nn.Linear(WIDTH, 1)

    def forward(self, observations, masks, state, history=None, history_length=None):
        """One move in each game: the logits, the values and the next state."""
        seen = self.encoder(observations)
        if self.needs_events:
            seen = seen + self.attention(seen, history, history_length)
        state = self.gru(seen, state * bool(self.needs_events))
        return self.actor(seen + state), self.critic(state)[:, 0], state


def loss_of(sequences, policy: Policy) -> torch.Tensor:
    """The policy goes through the sequences again, from the states that they began with."""
    state, outputs = sequences.first_states, []
    for time in range(SPAN):
        now = sequences.at(time)
        *output, state = policy(now.observations, now.masks, state, now.history, now.history_length)
        outputs.append(output)
    logits, values = (torch.stack(each, 1)[sequences.valid] for each in zip(*outputs, strict=True))
    batch = sequences.decisions()
    log_chances = logits.masked_fill(~batch.masks, -1e8).log_softmax(dim=1)
    ratios = (log_chances.gather(1, batch.actions[:, None])[:, 0] - batch.log_chances).exp()
    advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
    gain = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
    entropy = -(log_chances.exp() * log_chances).sum(dim=1)
    return (0.5 * (values - batch.returns).square() - gain - ENTROPY * entropy).mean()


def learn(
    game, updates: int, seed: int = 0, memory: bool = True, opponent=None
) -> Iterator[Policy]:
    """Yields the policy after each update. Without an opponent, it plays itself."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # The network is too small to share out.
    collector = cardclash.Collector(
        game, 512, opponent, seed, gae_lambda=0.8, history=EVENTS * memory, arrays="torch"
    )
    policy = Policy(collector.observation_size, collector.action_count, memory)
    optimizer = torch.optim.Adam(policy.parameters(), eps=1e-5)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        sequences = collector.collect(policy, DECISIONS).sequences(SPAN)
        for rows in torch.randperm(len(sequences)).chunk(MINIBATCHES):
            optimizer.zero_grad()
            loss_of(sequences[rows], policy).backward()
            nn.utils.clip_grad_norm_(policy.parameters(), 0.5)
            optimizer.step()
        yield policy


def main() -> None:
    from concentration import CONCENTRATION

    updates = int(sys.argv[1]) if len(sys.argv) > 1 else UPDATES
    *_, with_memory = learn(CONCENTRATION, updates)
    *_, without = learn(CONCENTRATION, updates, memory=False)
    agents = {"memory": with_memory, "no memory": without, "random": "random"}
    print(cardclash.evaluate(CONCENTRATION, agents, games=1000, exact=False))
    if len(sys.argv) > 2:
        cardclash.export_policy(with_memory, CONCENTRATION, sys.argv[2])


if __name__ == "__main__":
    main()
