"""Balance studies. `run.balance` is the way in."""
