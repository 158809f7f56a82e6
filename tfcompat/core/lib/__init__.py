"""An older path of the status codes."""
