"""Self-play PPO under RLlib's PettingZoo wrapper: `pip install "ray[rllib]" torch`."""

import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env import PettingZooEnv
from ray.tune import register_env

import cardclash


class MaskedPolicy(TorchRLModule, ValueFunctionAPI):
    """RLlib's default network does not read masks."""

    def setup(self):
        inputs = self.observation_space["observation"].shape[0]
        self.body = torch.nn.Sequential(torch.nn.Linear(inputs, 64), torch.nn.ReLU())
        self.actor, self.critic = torch.nn.Linear(64, self.action_space.n), torch.nn.Linear(64, 1)

    def _forward(self, batch, **_):
        seen = batch[Columns.OBS]
        logits = self.actor(self.body(seen["observation"]))
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e8)}

    def compute_values(self, batch, embeddings=None):
        return self.critic(self.body(batch[Columns.OBS]["observation"]))[..., 0]


register_env("combat", lambda _: PettingZooEnv(cardclash.make("combat")))
algorithm = (
    PPOConfig()
    .environment("combat", disable_env_checking=True)  # The checker ignores masks too.
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
    .rl_module(rl_module_spec=RLModuleSpec(MaskedPolicy))
    .env_runners(num_env_runners=0, batch_mode="complete_episodes")
    .training(train_batch_size_per_learner=500, num_epochs=2)
    .build_algo()
)
for _ in range(2):
    played = algorithm.train()["env_runners"]
    print(f"{played['num_episodes']:.0f} games of {played['episode_len_mean']:.0f} moves")
algorithm.stop()
