"""Measuring a design: all that a report says, for any system, with no drawing."""
