"""`--tune`: the least change of numbers that makes cards even. `tuner.Tuner` is the way in."""
