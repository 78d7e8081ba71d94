"""Running work in parallel, timing it and stopping it. Nothing here knows about games."""
