"""The batch on an NVIDIA GPU, from the same rule functions as on the CPU."""
