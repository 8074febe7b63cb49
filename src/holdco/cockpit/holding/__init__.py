"""The portfolio view: the directions side by side, the ideas, and each one's story."""
