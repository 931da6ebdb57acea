"""Proof files: the writers, and a checker that shares no code with a solver."""
