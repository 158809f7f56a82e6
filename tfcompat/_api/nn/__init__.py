"""The layers of neural networks, forward only."""
