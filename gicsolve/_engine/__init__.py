"""The cost search and the certificate search."""
