"""The training settings in which Combat differs from the general defaults."""

SETTINGS = {
    "steps": 2_000_000,
    "batch_size": 2048,
    "gae_lambda": 0.9,
    "baseline_share": 0.1,
}
