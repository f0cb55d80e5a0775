"""Tiltyard: play, solve and balance tabletop combat systems."""
