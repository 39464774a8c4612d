"""Running notebooks for the command line and the book's build. Internal."""
