"""The training settings in which Dice Duel differs from the general defaults."""

SETTINGS = {
    "steps": 1_000_000,
    "network": "cards",
    "hidden": [64, 64],
    "gae_lambda": 0.5,
    "entropy": 0.02,
    "final_entropy": 0.0,
    "score_games": 8000,
}

TACTICAL_SETTINGS = {
    "steps": 5_000_000,
    "save_every": 500_000,
    "score_games": 8000,
    "network": "cards",
    "hidden": [64, 64],
    "gae_lambda": 0.5,
    "entropy": 0.02,
    "final_entropy": 0.0005,
}
