"""The folder of shipped opponents, as `<game>/<level>.safetensors`."""
