"""A network that shares its weights across cards.

One reader for each kind of card turns every card into a vector, and a pile is the sum of its
cards. A trunk reads the piles and the context. One scorer then rates each legal action from the
cards that it names and the trunk's output. The value head reads the trunk's output alone.
"""
