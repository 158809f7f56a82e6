"""Images: their formats, sizes and colours."""
