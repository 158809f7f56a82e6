"""Files, and the formats that hold tensors."""
