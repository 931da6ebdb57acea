"""The learners of the literature, with and without noise."""
