"""The training settings in which Combat differs from the general defaults.

Its best play is mixed, and self-play circles around that unless the entropy bonus stays. Many
small updates get there soonest. ReLU stalled at a higher exploitability than tanh.
"""

SETTINGS = {
    "steps": 4_000_000,
    "hidden": [64, 64],
    "activation": "tanh",
    "rollout": 2,
    "epochs": 1,
    "batch_size": 2048,
    "gae_lambda": 0.5,
    "learning_rate": 0.014,
    "entropy": 0.012,
    "final_entropy": 0.01,
    "value_after": 0.05,
    "latest_share": 0.8,
    "baseline_share": 0.1,
}
