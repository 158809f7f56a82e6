"""Messages for tensors, graphs and summaries."""
