"""A fully connected policy network, with a second one beside it for the value."""
