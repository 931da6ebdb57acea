"""Results as text, keys and pictures."""
