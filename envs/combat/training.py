"""The training settings in which Combat differs from the general defaults.

Its best play is mixed, and self-play circles around that unless the entropy bonus stays. It gets
near in seconds, and the rest of the run settles the rare positions. ReLU, two layers, smaller
updates, or games against other opponents stalled at a higher exploitability.
"""

SETTINGS = {
    "steps": 50_000_000,
    "save_every": 500_000,
    "hidden": [96, 96, 96],
    "activation": "tanh",
    "epochs": 1,
    "batch_size": 4096,
    "gae_lambda": 0.9,
    "learning_rate": 0.004,
    "entropy": 0.01,
    "final_entropy": 0.003,
    "value_after": 0.04,
    "latest_share": 1.0,
    "baseline_share": 0.0,
}
