"""Paper A's Table 1, rebuilt."""
