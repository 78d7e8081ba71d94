"""A game under TorchRL's PettingZoo wrapper: `pip install torchrl`."""

from torchrl.envs import check_env_specs
from torchrl.envs.libs.pettingzoo import PettingZooWrapper

import cardclash

env = PettingZooWrapper(cardclash.make("combat"), use_mask=True, seed=0)
check_env_specs(env)
game = env.rollout(1000)  # Random legal moves; pass `policy=` for your own.
for player in env.group_map:
    print(f"{player} gets {game['next', player, 'reward'].sum():+g} in {len(game)} moves")
