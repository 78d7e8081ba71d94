"""The training settings in which PokéWar differs from the general defaults.

A choice moves the result so little that PPO needs a warm start, and small careful steps.
"""

SETTINGS = {
    "steps": 600_000,
    "save_every": 200_000,
    "network": "cards",
    "hidden": [128, 128],
    "imitation_steps": 200_000,
    "batch_size": 4096,
    "gae_lambda": 0.5,
    "learning_rate": 0.0005,
    "entropy": 0.0,
    "final_entropy": 0.0,
    "latest_share": 0.2,
    "baseline_share": 0.7,
}

TACTICAL_SETTINGS = {
    "steps": 3_000_000,
    "save_every": 1_000_000,
    "network": "cards",
    "hidden": [128, 128],
    "imitation_steps": 800_000,
    "batch_size": 4096,
    "gae_lambda": 0.7,
    "learning_rate": 0.0005,
    "entropy": 0.0,
    "final_entropy": 0.0,
    "latest_share": 0.2,
    "baseline_share": 0.7,
}
