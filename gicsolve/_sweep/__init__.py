"""Work across many instances."""
