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

#: The recipe of `champion-v2`. It widens `champion-v1`, which knows only the shipped cards, and
#: keeps meeting it, or it would give up some of its strength on those.
OPEN_SETTINGS = SETTINGS | {
    "steps": 28_000_000,
    "save_every": 2_000_000,
    "score_games": 500,
    "init": "champion-v1",
    "hidden": [192, 128],
    "value_width": 64,
    "value_hidden": [128, 64],
    "num_envs": 900,
    "batch_size": 2400,
    "value_batch_size": 1536,
    "optimizer": "soap",
    "learning_rate": 0.0016,
    "value_learning_rate": 0.0025,
    "gae_lambda": 0.85,
    "value_lambda": 0.85,
    "decided_lead": 0.92,
    "varied_share": 0.6,
    "house_rules_share": 0.15,
    "latest_share": 0.45,
    "baselines": ["heuristic", "champion-v1"],
    "baseline_share": 0.45,
}
