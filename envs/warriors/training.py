"""The training settings in which Warriors differs from the general defaults."""

SETTINGS = {
    "steps": 2_000_000,
    "save_every": 500_000,
    "network": "cards",
    "hidden": [96, 96],
    "card_width": 48,
    "imitation_steps": 200_000,
    "lookahead": 3,
    "value_share": 0.5,
    "learning_rate": 0.0005,
    "entropy": 0.005,
    "final_entropy": 0.0,
}

#: Its best play is mixed, so it meets itself in most games, and keeps exploring for long.
TACTICAL_SETTINGS = {
    "steps": 110_000_000,
    "save_every": 5_000_000,
    "score_games": 4000,
    "network": "cards",
    "hidden": [96, 96],
    "card_width": 48,
    "num_envs": 1024,
    "rollout": 32,
    "epochs": 1,
    "batch_size": 4096,
    "gae_lambda": 0.8,
    "entropy": 0.02,
    "final_entropy": 0.0,
    "value_after": 0.03,
    "latest_share": 0.6,
    "baseline_share": 0.1,
    "rivals": 4,
}
