"""Self-play training with MaskablePPO.

`train.train` checks the request, and `trainer.Trainer.train` is the loop: read those first.
`docs/training.md` has a map of one update. Torch is imported only once a run begins.
"""
