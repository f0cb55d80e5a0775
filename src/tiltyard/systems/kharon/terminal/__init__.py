"""Kharon's pictures for a terminal. Import them late: they import Rich."""
