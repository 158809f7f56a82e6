"""Messages for event files and older checkpoints."""
