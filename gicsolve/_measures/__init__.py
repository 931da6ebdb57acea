"""Dimensions, pools and risk."""
