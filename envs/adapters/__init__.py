"""The faces that every game shows to PettingZoo, Gymnasium and Stable-Baselines3."""
