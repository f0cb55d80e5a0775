"""Doors to other tools: PettingZoo, Jupyter, pandas and JSON Schema."""
