"""The simple styles, and what the search bot needs to know of Kharon."""
