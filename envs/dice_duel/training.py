"""The training settings in which Dice Duel differs from the general defaults.

The solver teaches far more than results can, so PPO only takes a few small steps at the end.
"""

SETTINGS = {
    "steps": 250_000,
    "score_games": 8000,
    "network": "cards",
    "hidden": [64, 64],
    "pair_width": 48,
    "teacher": "optimal",
    "imitation_steps": 600_000,
    "lookahead": 2,
    "value_share": 0.9,
    "num_envs": 512,
    "rollout": 8,
    "epochs": 1,
    "batch_size": 4096,
    "learning_rate": 0.00003,
    "final_learning_rate": 0.0,
    "entropy": 0.0,
    "final_entropy": 0.0,
}

TACTICAL_SETTINGS = SETTINGS | {
    "steps": 2_000_000,
    "save_every": 1_000_000,
    "imitation_steps": 13_000_000,
    "num_envs": 1024,
    "rollout": 16,
    "batch_size": 8192,
}
