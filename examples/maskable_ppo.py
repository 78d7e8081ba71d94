"""Plain MaskablePPO against a shipped opponent. It needs the `train` extra, and writes mine.zip."""

import torch
from sb3_contrib import MaskablePPO

import cardclash

torch.set_num_threads(1)  # The network is too small to share out.
env = cardclash.make_sb3_vec("combat", num_envs=512, opponent="medium", seed=0)
model = MaskablePPO("MlpPolicy", env, 2e-3, n_steps=8, batch_size=1024, n_epochs=3, seed=0)
model.learn(100_000).save("mine.zip")
print(cardclash.evaluate("combat", ["mine.zip", "medium", "random"], 4000, exact=False))
