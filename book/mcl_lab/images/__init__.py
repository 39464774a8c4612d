"""A reader's images, and the page own_images.

Reading   image_folder lists the files, and image_file decodes one, through image_tiff
          or image_pillow. describe computes feature_sets and an embedding. pictures
          finds the copies, and answers reads a round. collection joins all that.
Naming    run fits `mcl.few_labels` to it. slides draws the random sample, and outputs
          makes the tables.
Keeping   stored lists all that model.json holds, model answers from it, and later is
          `mcl predict`.
Showing   show, figures, sheets and round make the page.
"""
