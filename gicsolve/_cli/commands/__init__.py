"""One module per command, each defining `command`. They load no solver until they run."""
