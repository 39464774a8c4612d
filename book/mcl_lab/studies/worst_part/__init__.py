"""Road crashes and bridges, whose grade is that of their worst part."""
