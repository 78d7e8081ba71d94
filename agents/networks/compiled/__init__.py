"""The forward pass of every kind of network, on one small compiled kernel.

A network lists its layers in a `Plan`, which cuts them into steps of 64 numbers each. A `Program`
then takes a few games at a time through those steps, so that the weights and sums stay in the
CPU's cache. The kernel knows neither the game nor the sizes, and is compiled once for them all.
Training runs a card network's steps `backward` too.

Each game's sums are added up in a fixed order, so its outputs never depend on the other games in
the batch or on the number of threads.
"""
