"""A game as a folder of static files, in which the same rules and pages run under Pyodide."""
