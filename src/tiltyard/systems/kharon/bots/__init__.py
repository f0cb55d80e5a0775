"""The simple styles, and what the self-taught bot is told of Kharon."""
