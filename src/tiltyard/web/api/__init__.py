"""The JSON API, which does all that the table's pages do."""
