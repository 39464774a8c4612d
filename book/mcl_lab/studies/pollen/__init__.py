"""Paper B's pollen curves, rebuilt."""
