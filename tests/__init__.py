"""A regular package, or the `tests` that ppi-python installs would be found first."""
