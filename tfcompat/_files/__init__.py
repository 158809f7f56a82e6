"""Files, by local path or by URL."""
