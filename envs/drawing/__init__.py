"""Pictures: the cards' art, and a scene as pixels."""
