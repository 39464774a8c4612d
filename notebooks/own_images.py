# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Name and count your images

# %% [markdown] tags=["book-only"]
# Give each class a subfolder with about five labelled images, or focus stacks. Put the others in
# `unlabelled`, with a folder for each slide if you want each slide's percentages.
#
# ```text
# my-images/
#   alder/a1.tif …
#   birch/b1.tif …
#   unlabelled/10 cm/0001.tif …
#   unlabelled/20 cm/0001.tif …
# ```
#
# ```bash
# uv run mcl run own_images -p images my-images -o runs/named
# uv run mcl predict runs/named next-month -o next-month.csv
# ```
#
# The first command writes `runs/named/own_images.html`, a page like the example below. It suggests
# names, and asks for [a round of answers](#a-round-of-answers), which gives the counts. The second
# names a later folder.

# %% tags=["parameters", "hide-input"]
# a folder with a subfolder per class, and images to name; empty is an example
images = ""
labels = []  # filled copies of to_label.csv, one or several
sample = 100  # size of the random sample behind the counts; each slide gets at least 20
doubtful = 30  # doubtful images to ask about in a round
new_classes = []  # new classes in your answers that look like misspellings of others
encoding = "utf-8-sig"  # of the labels files, such as cp1252
# a pretrained model to add, such as facebook/dinov2-small, or its folder
embedding = ""
colour = True  # use the colour of the centre and of its surroundings
size = True  # use the width and height in pixels
uneven = False  # never take the classes as equally common, even if they look so
crop = 1.0  # central share of each side that is used
white = 0.0  # value of white in images of more than 8 bits; 0 is the file's own
review_below = 0.9  # confidence below which an answer is marked for review
# fixes the random sample, so keep it between rounds; and the example's patches
seed = 0
output_dir = ""  # folder for the CSV files and model.json; empty writes nothing

# %% tags=["remove-input"]
# ruff: noqa: E501  (a row of a table cannot be wrapped)
import mcl_lab
from mcl_lab.images import show
from mcl_lab.images.round import show_round

study = mcl_lab.start("own_images", globals())
settings = study.settings

# %%
result = mcl_lab.name_images(images, **settings.model_dump(exclude={"images"}))

# %% tags=["remove-input"]
DIAGRAM = (
    "A pollen diagram, with a row for each slide and a column of bars for each class."
)
study.show("diagram", DIAGRAM, show.pollen_diagram(result))
study.show("summary", "", show.summary(result, settings))

# %% tags=["remove-input"]
alt = "Bars of your answers and the names given to each class, with any count and its interval."
study.show("counts", alt, show.counts_figure(result, settings))
caption = (
    "Names that are right, in %, with 95% intervals, judged on labels hidden in turn."
)
study.show("accuracy", caption, show.accuracy_table(result))

# %% [markdown]
# These figures hold for images taken like the labelled ones. If you labelled only clear specimens,
# the mean over the classes is too high. A confident name is often wrong if the image's class has no
# label. `predictions.csv` has every file's name.
#
# ## The next step: label these
#
# Choose each image's class, or type its first letters and press Enter. Your browser keeps the
# answers if you reload.

# %% tags=["remove-input"]
show_round(result, settings)

# %% [markdown]
# ## The classes

# %% tags=["remove-input"]
caption = "Found: the class's hidden labels that were named rightly. Right: those given this name "
study.show("classes", caption + "that deserved it.", show.class_table(result))
caption = "Hidden labels of one class that got the other's name, and images torn between the two."
study.show("confusions", caption, show.most_confused(result))

# %% [markdown]
# ## The surest of each class
#
# If these are wrong, do not trust the class.

# %% tags=["remove-input"]
show.contact_sheet(show.surest(result), settings, if_empty="No image is left to show.")

# %% [markdown]
# ## Images to check
#
# A label looks wrong if the image was taken for another class while it was hidden, though the image
# may only be hard. To correct it, move the file or edit your file of answers. An image that is
# unlike its class may belong to a new one.

# %% tags=["remove-input"]
show.contact_sheet(
    show.mislabelled(result) | show.strangers(result), settings, if_empty="None."
)

# %% [markdown]
# ## What was read

# %% tags=["remove-input"]
study.show("read", "", show.what_was_read(result, settings))
show.contact_sheet(show.stacks(result), settings)

# %% [markdown]
# `model.json` holds class names, averages and weights: no image, no row of features and nothing
# that is executed. This page and its notebook hold small copies of the images that they show.

# %% [markdown] tags=["book-only"]
# ## A round of answers
#
# Each run asks about a random sample, for the counts, and about doubtful images, for the names.
# Answer them in the run's page, or in a copy of `to_label.csv`. Then repeat the command with all
# your answers so far, as in `-p labels "[labels-1.csv, labels-2.csv]"`. No image is moved.
#
# The same works in Python. Here we deal the example onto three invented slides, and its file names
# supply the answers.

# %% tags=["book-only"]
from pathlib import Path
from tempfile import TemporaryDirectory

from mcl_lab.images.example import write_example

with TemporaryDirectory() as scratch:
    folder, answers = Path(scratch, "images"), Path(scratch, "labels-1.csv")
    write_example(folder, slides=["5 cm", "10 cm", "15 cm"])
    asked = mcl_lab.name_images(folder, sample=60).to_label
    asked.assign(label=asked.file.str.extract(r"/(\w+)-")).to_csv(answers, index=False)
    second = mcl_lab.name_images(folder, sample=60, labels=answers)

study.show("slides", DIAGRAM, show.pollen_diagram(second))
counts = second.counts.set_index("label")[["estimated", "low", "high"]]
counts["true"] = [40, 30, 20, 50, 10, 30]
study.show(
    "second", "The example's counts over all three slides, with 95% intervals.", counts
)

# %% [markdown] tags=["book-only"]
# The sample is shared equally among the slides, with at least 20 for each. Raise `sample` for
# narrower intervals. Skipping hard images would bias it, so on each slide it ends at your first
# gap. If the images or `seed` change, the page asks for what makes it fair again.
#
# The run stops at an unknown file, at conflicting answers, and at a label that looks misspelt,
# unless it is in `new_classes`.
#
# ## The files of a run
#
# | File | Holds |
# |---|---|
# | `results.csv` | Each class's tallies. After a random sample, also its `estimated` count outside the class folders, answered images included, with a 95% interval from `low` to `high`. |
# | `slides.csv` | The same three for each `slide` and `label`, and as `percent`, `percent_low` and `percent_high`. Images in no slide's folder form one more slide. |
# | `accuracy.csv` | The share of right names: the mean `per_class`, and with a random sample the plain `accuracy`. |
# | `to_label.csv` | `file`, `why` (`random` or `doubtful`) and an empty `label`. |
# | `predictions.csv` | Each `file` and its `slide`, with your `label`, the `prediction`, its `confidence`, the `runner_up`, a `review` mark with its `reason`, and any earlier file that it is a `copy_of`. |
#
# Until a random sample is answered, every name is marked for review. After that, a name is marked
# if its confidence is below `review_below`, if the image lies unusually far from its class, or if
# that class has only one label.
#
# `mcl predict`, like `mcl_lab.load_run(folder).predict(new)`, takes the new folder to have the run's
# mix of classes, and counts nothing. It says if the images differ in size or in being grey. It takes
# `review_below`, `white`, and `embedding` for a model's folder that has moved.
#
# ## How far to trust it
#
# [The study of pollen](unlabelled.ipynb) and [a benchmark](../book/speed.md#naming-and-counting)
# test the method. Names favour no class, so that rare ones are found. A tally of them overstates a
# rare class, so use `estimated`. The confidence is the chance that a name is right, given the mix
# that the sample showed on its slide. Before a sample, it takes all classes as equally common.
#
# - Each image should show one object, near its centre, at one magnification.
# - Colour and size [can be shortcuts](#what-was-read).
# - A mildly uneven folder can look even, until your answers show otherwise or you set `uneven`.
# - Labels that lie far closer than the rest, such as two crops of one grain, are hidden together.
# - The checks hide labels, so they say nothing of a class with only one.
#
# ## Add a pretrained model
#
# ```bash
# uv sync --extra embedding
# uv run --extra embedding mcl run own_images -p images my-images -p embedding facebook/dinov2-small -o runs/dino
# ```
#
# On Linux, you save several GB if you install `transformers` and
# [torch's CPU build](https://pytorch.org/get-started/locally/) in place of that extra.
#
# `embedding` is a folder, or `NAME` or `NAME@REVISION` on the Hugging Face hub. The model above (88
# MB, Apache 2.0) is pinned to one revision. Only settings and safetensors weights are fetched, none
# of the model's code runs, and your images stay on your computer. `mcl predict` refuses other
# weights than the run's.
#
# The whole frame is squeezed into a square, of 126 pixels for DINOv2, and the leading principal
# components of the result join the other features. A family of models that we cannot read is
# refused, with a list of those that we can.
#
# ## Paper B's experiment, or only the features
#
# ```bash
# uv run mcl run pollen -p images my-images -p crop 1 -p labels_per_class 2 -o runs/curves
# uv run mcl features my-images --crop 1 -o features.csv
# ```
#
# By default these two commands use the central half of each side, which suits a small object in a
# wide frame. `pollen` tests on half of the images, so a class needs twice `labels_per_class`.
#
# `--features` chooses among the [sets of features](../book/api.md#image-features). They are kept in
# `mcl/image-features.sqlite` in your user cache, at 5 to 70 kB an image, which you may delete.
#
# ## What a folder may hold
#
# A run lists whatever it passes over, merges or doubts.
#
# | In the folder | What happens |
# |---|---|
# | PNG, JPEG, TIFF, BMP | Read upright, in grey or colour, in any mix of sizes. Colour of 16 bits is used at 8. |
# | A focus stack, as the pages of one TIFF | Read as each pixel's darkest value on a bright ground, and its brightest on a dark one. The page shows a few. Pages of which the file says nothing are taken as focus. |
# | Other, hidden and system files, and the folder of a run | Passed over. |
# | Links, and folders inside a class | Followed. Their images belong to that class. |
# | `train`, `val` and `test`, holding classes | Merged. |
# | Loose images, and `unlabelled` or `unlabeled` | Named by `own_images`, and left out by `pollen`. `mcl features` leaves out the loose ones. |
# | One picture twice | Counts once, so it is never on both sides of a split. Identical copies in different classes lose their label. `mcl features` keeps every file. |
# | Transparency, or a colour profile | Ignored, unless the drawing lies in the transparency. |
# | 12 or 14 bits stored in 16; signed or floating-point values | Set `white` (4095 for 12 bits), unless a TIFF states its depth. Values that are negative, out of range or doubtfully dark are refused. |
# | A damaged file, a stack of stains or times, a name that is not UTF-8 | Counted, a few are named, and the run stops. |
#
# Copies are found across formats, sizes, quarter turns and mirror images. A copy that is cut
# differently, turned by another angle or very heavily compressed can be missed, as can a second
# photograph of one object.
#
# | What | Limit |
# |---|---|
# | an image, or a page of a stack | 50 megapixels |
# | a stack | 500 pages, and 1,000 megapixels in all |
# | images in a folder | 100,000 |
# | classes in `own_images` | 200 |
# | `sample` and `doubtful` | 2,000 each |
