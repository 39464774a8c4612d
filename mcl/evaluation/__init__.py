"""What the protocols share: the methods, their tuning, intervals and parallel tasks. Internal."""
