"""Our addition to paper B: naming and counting rows from a few labels, with LDA."""
