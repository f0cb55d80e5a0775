"""A bot for fights that are too large to solve. Knows no game."""

from tiltyard.analysis.search.budget import FAST, LIVE, STEADY, Budget
from tiltyard.analysis.search.searcher import Searcher

__all__ = ["FAST", "LIVE", "STEADY", "Budget", "Searcher"]
