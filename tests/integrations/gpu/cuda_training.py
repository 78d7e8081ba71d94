"""Use every part of training once on `cuda`. `benchmarks/gpu_check.py` runs these."""

import tempfile

import torch

import cardclash
from cardclash.envs.registry import find_game
from cardclash.training.settings import settings_for


def train_briefly(game, games):
    """The game's own recipe, with its warm start and lookahead, and then a resumed run."""
    small = {"num_envs": games, "rollout": 2, "save_every": 2 * games, "score_games": 2}
    if settings_for(find_game(game), {}).imitation_steps:
        small["imitation_steps"] = games
    with tempfile.TemporaryDirectory() as folder:
        cardclash.train(game, folder, 4 * games, settings=small, device="cuda")
        run = cardclash.train(game, folder, 6 * games, resume=True, device="cuda")
        assert run.steps == 6 * games
        env = cardclash.make(game)
        env.reset(seed=0)
        assert env.view().masks[0, cardclash.load_agent(folder, game).act(env.view())]


def collect(game, games):
    """A user's own policy, which stays on the device, against an opponent that does not."""

    def policy(observations, masks):
        return observations.new_zeros(masks.shape), observations.new_zeros(len(masks))

    how = {"arrays": "torch", "device": "cuda", "gae_lambda": 0.9}
    rollout = cardclash.Collector(game, games, "heuristic", seed=0, **how).collect(policy, games)
    assert rollout.masks.gather(1, rollout.actions[:, None]).all()
    assert torch.isfinite(rollout.advantages).all()
