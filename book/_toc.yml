# `jupyter-book build book` insists on this file. _ext/mcl_book.py switches to the real one, above.
format: jb-book
root: index
