"""What several pages use: the methods, their tuning, verdicts and the published numbers."""
