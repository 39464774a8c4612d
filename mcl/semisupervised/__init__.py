"""Paper B and its relatives: learning from few labels and many unlabelled rows."""
