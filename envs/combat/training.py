"""The training settings in which Combat differs from the general defaults.

Its best play is mixed, and self-play circles around that unless the entropy bonus stays. Many
small updates get near it in seconds, and the rest of the run settles the rare positions. ReLU, two
layers, or games against other opponents stalled at a higher exploitability.
"""

SETTINGS = {
    "steps": 40_000_000,
    "save_every": 500_000,
    "hidden": [80, 80, 80],
    "activation": "tanh",
    "rollout": 2,
    "epochs": 1,
    "batch_size": 2048,
    "gae_lambda": 0.85,
    "learning_rate": 0.004,
    "entropy": 0.01,
    "final_entropy": 0.003,
    "value_after": 0.05,
    "latest_share": 1.0,
    "baseline_share": 0.0,
}
