"""A network that shares its weights across cards.

After the `reader`, one scorer rates each legal action from the cards that it names and the trunk's
output. The value head reads the trunk's output alone.
"""
