"""Playing a fight in the terminal. `session` runs it."""
