"""The odds of a journey, and journeys made to measure."""
