"""From a game's rules to cached machine code: the kernels, and the threads that run them."""
