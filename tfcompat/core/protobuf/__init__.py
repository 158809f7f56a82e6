"""Messages for models, checkpoints and sessions."""
