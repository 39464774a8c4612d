"""How notebooks show results. Internal."""
