"""PDFs for the table, typeset by Typst from what a system declares."""
