"""Ways to play a side: policies, the self-taught bot, and the loop that plays a fight out."""
