"""The designer's workbench: the tools of analysis, for an author who does not program."""
