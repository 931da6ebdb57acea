"""Instances, goals, exact numbers, limits, strategies and results."""
