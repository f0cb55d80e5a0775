"""Pages and charts made from an analysis. Names no game."""
