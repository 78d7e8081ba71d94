"""The training settings in which Podmobs differs from the general defaults.

One roll outweighs most choices, so it takes a warm start and many small steps.
"""

SETTINGS = {
    "steps": 36_000_000,
    "save_every": 1_000_000,
    "score_games": 1000,
    "network": "cards",
    "hidden": [128, 128],
    "imitation_steps": 1_500_000,
    "play_outs": 1,
    "varied_share": 0.4,
    "value_weight": 5,
    "epochs": 1,
    "batch_size": 2048,
    "gae_lambda": 0.9,
    "learning_rate": 0.0004,
    "entropy": 0.02,
    "final_entropy": 0.001,
    "baseline_share": 0.3,
}
