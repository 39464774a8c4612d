"""One folder for each page: run.py has its settings and protocol, show.py what it shows."""
