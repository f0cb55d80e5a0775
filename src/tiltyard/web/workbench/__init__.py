"""The designer's workbench: report, compare, sweep and tune, for an author who does not program."""
