"""A reader's images, and the page own_images: reading, fitting, saving and showing."""
