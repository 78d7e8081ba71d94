"""What a run keeps beside the learning: its folder, logs, evaluations and seeds."""
