"""RecurrentPPO, which knows nothing of masks, in a league. It needs the `train` extra.

python examples/recurrent_league.py [ROUNDS]
"""

import sys

import torch
from sb3_contrib import RecurrentPPO

import cardclash

ROUNDS, STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 8, 16_384

torch.set_num_threads(1)  # The network is too small to share out.
league = cardclash.League("combat", seed=0)
env = cardclash.make_sb3_vec("combat", 256, opponent=league, on_illegal="random", seed=0)
small = {"lstm_hidden_size": 32, "enable_critic_lstm": False}
model = RecurrentPPO(
    "MlpLstmPolicy", env, 3e-3, n_steps=8, batch_size=512, n_epochs=3, policy_kwargs=small, seed=0
)
for _ in range(ROUNDS):
    model.learn(STEPS, reset_num_timesteps=False)
    league.add(model, name=f"step {model.num_timesteps:,}")
print(league)
agents = {"recurrent": cardclash.from_sb3(model, "combat"), "random": "random"}
print(cardclash.evaluate("combat", agents, games=4000, exact=False))
