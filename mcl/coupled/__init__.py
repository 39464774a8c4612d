"""Paper A: the label is the maximum of the views' grades."""
