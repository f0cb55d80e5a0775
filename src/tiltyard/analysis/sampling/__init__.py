"""Sampling fights: through the rules, or far faster through a solution."""
