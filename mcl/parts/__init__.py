"""Our addition to paper A: likelihood models and trees for cases of several parts."""
