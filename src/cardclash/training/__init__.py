"""Self-play training with MaskablePPO. Only `learner` and `trainer` import torch."""
