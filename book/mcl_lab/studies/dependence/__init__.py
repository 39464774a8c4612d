"""When co-training helps or hurts."""
