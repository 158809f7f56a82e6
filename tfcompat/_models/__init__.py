"""SavedModels, their signatures, and checkpoints."""
