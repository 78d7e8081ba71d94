"""The training settings in which PokéWar differs from the general defaults.

A choice moves the result so little that PPO needs a warm start, and small careful steps.
"""

TACTICAL_SETTINGS = {
    "steps": 8_000_000,
    "save_every": 2_000_000,
    "score_games": 8000,
    "network": "cards",
    "hidden": [128, 128],
    "imitation_steps": 1_500_000,
    "lookahead": 3,
    "value_share": 0.5,
    "value_hidden": [128, 32],
    "epochs": 1,
    "batch_size": 2048,
    "gae_lambda": 0.3,
    "learning_rate": 0.001,
    "entropy": 0.0,
    "final_entropy": 0.0,
    "latest_share": 0.3,
    "baseline_share": 0.7,
}

#: Some forty forced moves lie between two choices, and the value network learns from them all.
SETTINGS = TACTICAL_SETTINGS | {
    "steps": 60_000,
    "save_every": 30_000,
    "imitation_steps": 200_000,
    "lookahead": 2,
    "value_share": 0.7,
    "num_envs": 128,
    "rollout": 4,
    "batch_size": 512,
    "learning_rate": 0.0002,
}
