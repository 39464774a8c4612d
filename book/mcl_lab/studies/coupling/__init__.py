"""What max-coupling adds, with the base learner held still."""
