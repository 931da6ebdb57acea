"""The public functions, one module per command: each reads its arguments and calls the layers below."""
