"""The training settings in which Podmobs differs from the general defaults.

One roll outweighs most choices, so a value network leads at first, and PPO finishes the policy.
"""

SETTINGS = {
    "steps": 34_000_000,
    "save_every": 2_000_000,
    "score_games": 1000,
    "network": "cards",
    "hidden": [128, 128],
    "card_width": 126,  # The widest whose cards are read in one step of the compiled network.
    "num_envs": 768,
    "rollout": 16,
    "lookahead": 8,
    "value_share": 0.4,
    "value_hidden": [128, 32],
    "value_lambda": 0.8,
    "random_picks": 0.2,
    "varied_share": 0.5,
    "value_weight": 0.2,
    "epochs": 1,
    "batch_size": 2048,
    "learning_rate": 0.0005,
    "entropy": 0.03,
    "final_entropy": 0.0,
    "latest_share": 0.65,
    "baseline_share": 0.15,
}
