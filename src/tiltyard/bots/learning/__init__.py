"""A bot that teaches itself any fight by playing it. It knows no game.

A `stepper` moves many fights at once, `inputs` turns them into numbers, and a `network` guesses who
will win. `lookahead` and `plans` choose by those guesses, and `self_play` improves them.
"""
