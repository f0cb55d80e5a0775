"""Solving, searching and simulating. Knows no game."""
