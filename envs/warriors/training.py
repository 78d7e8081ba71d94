"""The training settings in which Warriors differs from the general defaults."""

SETTINGS = {
    "steps": 1_000_000,
    "network": "cards",
    "hidden": [96, 96],
    "card_width": 48,
    "imitation_steps": 200_000,
    "learning_rate": 0.0005,
    "entropy": 0.005,
    "final_entropy": 0.0,
}

TACTICAL_SETTINGS = {
    "steps": 18_000_000,
    "save_every": 1_000_000,
    "score_games": 4000,
    "network": "cards",
    "hidden": [96, 96],
    "card_width": 48,
    "entropy": 0.015,
    "final_entropy": 0.0005,
    "latest_share": 0.3,
    "baseline_share": 0.5,
}
