"""What several of the book's experiments share: data, tuning, verdicts and plots."""
