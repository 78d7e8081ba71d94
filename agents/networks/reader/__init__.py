"""The first layers of the card network and of the value network.

Every card of a kind is read by the same layer, and each pile is the sum of its cards. A trunk then
reads the piles and the rest of the observation.
"""
