"""The book's protocols: settings in, tidy tables out. Internal: rerun them through notebooks."""
