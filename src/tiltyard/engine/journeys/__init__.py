"""A run of fights, finds and rests: its file, and what a party carries along it."""
