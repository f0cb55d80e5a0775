"""Seats, secrets and the store of saved fights. Knows no HTTP."""
