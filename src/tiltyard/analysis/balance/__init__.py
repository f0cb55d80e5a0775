"""Changing the rules and measuring what follows: `sweep`, `tune` and `compare`."""
