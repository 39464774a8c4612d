"""A reader's table, and the page own_data: reading, fitting, saving and showing."""
