"""What a Podmobs player sees, and how a network reads it."""
