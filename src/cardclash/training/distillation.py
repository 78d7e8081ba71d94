"""Before PPO, the policy learns to rank moves as the value network rates them.

A policy gradient learns little about the moves that it gave up early. A cross-entropy goes on.
"""

import numpy as np
import torch

from .learner import Learner
from .masked import cross_entropy
from .rollout.advantages import TEMPERATURE, USUAL_GAIN
from .rollout.collector import Experience

LEARNING_RATE, FINAL_RATE, BATCH_SIZE = 3e-3, 0.05, 512


def distil(learner: Learner, rollout: Experience, luck: np.random.Generator) -> None:
    """One pass over a rollout in which the value network led."""
    model, softness = learner.model, TEMPERATURE / USUAL_GAIN
    optimizer, done = model.policy.optimizer, learner.steps / learner.settings.value_steps
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done + done * FINAL_RATE)
    columns = rollout.observations, rollout.masks, rollout.advantages, rollout.returns
    lesson = [column.to(model.device) for column in columns]

    def loss_of(rows: torch.Tensor) -> tuple[torch.Tensor]:
        seen, legal, chances, returns = (column.index_select(0, rows) for column in lesson)
        logits, values = model.assess(seen, legal)
        return (cross_entropy(logits, legal, chances) + (values - returns) ** 2,)

    order = torch.from_numpy(luck.permutation(len(rollout.returns))).to(model.device)
    for rows in order.tensor_split(-(-len(order) // BATCH_SIZE)):
        (losses,) = model.in_shards(loss_of, [rows])
        optimizer.zero_grad()
        # Scaled like PPO's loss, which carries on with this optimiser.
        torch.autograd.backward(softness * losses.mean())
        optimizer.step()
