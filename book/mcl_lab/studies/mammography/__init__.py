"""Max-coupled learning on real mammography."""
