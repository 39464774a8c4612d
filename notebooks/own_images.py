# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: 15 seconds
# ---

# %% [markdown]
# # Name and count your images

# %% [markdown] tags=["book-only"]
# This tool names a folder of images from about five labelled images of each class. When
# you have also labelled a random sample, it counts the classes, with 95% intervals.
#
# Give each class a subfolder with its labelled images or focus stacks. Put the others
# in `unlabelled`, with a folder for each slide if you want each slide's percentages.
# Each image should show one object, near its centre, at one magnification.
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
# The first command writes `runs/named/own_images.html`, a page like the example below.
# It suggests names, and asks for [a round of answers](#a-round-of-answers), which gives
# the counts. The second suggests names for [a later folder](#a-later-folder).

# %% tags=["parameters", "hide-input"]
# Your files
images = ""  # a subfolder for each class, and the images to name; empty is an example
labels = []  # your answers: one or several filled copies of to_label.csv
output_dir = ""  # folder for the CSV files and model.json; empty writes nothing

# The round of answers
sample = 100  # size of the random sample behind the counts; each slide gets at least 20
doubtful = 30  # doubtful images to ask about in a round
new_classes = []  # classes that look misspelt, or like no class, such as unknown
encoding = "utf-8-sig"  # of the files of answers, such as cp1252
seed = 0  # fixes the random sample and the example, so keep it between rounds

# The features
embedding = ""  # a pretrained model to add, such as facebook/dinov2-small, or a folder
colour = True  # use the colour of the centre and of its surroundings
size = True  # use the width and height in pixels
crop = 1.0  # central share of each side that is used
white = 0.0  # value of white in images of more than 8 bits; 0 is the file's own

# The names
review_below = 0.9  # confidence below which a name is marked for review
uneven = False  # never take the classes as equally common, even if they look so

# %% tags=["remove-input"]
# ruff: noqa: E501  (a row of a table cannot be wrapped)
import mcl_lab
from mcl_lab.images import figures, sheets, show
from mcl_lab.images.round import show_round

study = mcl_lab.start("own_images", globals())
settings = study.settings

# %%
result = mcl_lab.name_images(images, **settings.model_dump(exclude={"images"}))

# %% tags=["remove-input"]
DIAGRAM = "A pollen diagram, with a row for each slide and a column for each class."
PERCENTAGES = (
    "Each slide's images, your answers, and each class's percentage with its 95% "
    "interval. The intervals cover only the photographed grains, not the rest of the "
    "slide. So where you answered every image, there is none."
)
study.show("diagram", DIAGRAM, figures.pollen_diagram(result), data="slides")
study.show("summary", "", show.summary(result, settings))
study.show("percentages", PERCENTAGES, show.slide_table(result), data="slides")

# %% tags=["remove-input"]
caption = (
    "The images of each class: your answers and the model's names. After a random "
    "sample, a dot and a line give the count and its 95% interval."
)
study.show("counts", caption, figures.counts_figure(result, settings), data="results")
caption = (
    "Names that are right, in %, with 95% intervals. They are judged on labelled "
    "images, with a fifth of the labels hidden in turn. The second column is a model "
    "that learns nothing from unlabelled images."
)
study.show("accuracy", caption, show.accuracy_table(result), data="accuracy")

# %% [markdown]
# `predictions.csv` has every file's name.
#
# ## The next step: label these
#
# Choose each image's class, or type its first letters and press Enter. Your browser
# keeps the answers if you reload.

# %% tags=["remove-input"]
show_round(result, settings)

# %% [markdown]
# ## The classes

# %% tags=["remove-input"]
caption = (
    "Each class's labels and names. Found: how many of its labelled images got its "
    "name while their labels were hidden. Right: how many of the labelled images that "
    "got its name belong to it."
)
study.show("classes", caption, show.class_table(result), data="results")
caption = (
    "Pairs of classes that are confused: labelled images of one that got the other's "
    "name, and unlabelled images for which the model is torn between the two."
)
study.show("confusions", caption, show.most_confused(result), data="predictions")

# %% [markdown]
# ## The surest of each class
#
# If these are wrong, do not trust the class.

# %% tags=["remove-input"]
sheets.contact_sheet(sheets.surest(result), settings, "No image is left to show.")

# %% [markdown]
# ## Images to check
#
# A label looks wrong if the model was sure of another class while that label was
# hidden. To correct it, move the file or edit your file of answers. An image that is
# unlike its class may belong to a new one.

# %% tags=["remove-input"]
to_check = sheets.mislabelled(result) | sheets.strangers(result)
sheets.contact_sheet(to_check, settings, "None.")

# %% [markdown]
# ## What was read

# %% tags=["remove-input"]
study.show("read", "", show.what_was_read(result, settings))
sheets.contact_sheet(sheets.stacks(result), settings)

# %% [markdown]
# `model.json` holds class names, averages and weights: no image, no row of features and
# nothing that is executed. This page and its notebook hold small copies of the images
# that they show.

# %% [markdown] tags=["book-only"]
# ## A round of answers
#
# Each run asks about a random sample, which gives the counts, and about doubtful
# images, which improve the names. Answer them in the run's page, or in a copy of
# `to_label.csv`. Then repeat the command with all your answers so far, as in
# `-p labels "[labels-1.csv, labels-2.csv]"`. No image is moved.
#
# The same works in Python. Here we deal the example onto three invented slides, and its
# file names supply the answers. Figure 2 and Table 4 show each slide, and Table 5 holds
# the totals against the truth.

# %% tags=["book-only"]
from pathlib import Path
from tempfile import TemporaryDirectory

from mcl_lab.images.example import write_example

with TemporaryDirectory() as scratch:
    folder = Path(scratch, "images")
    write_example(folder, slides=["5 cm", "10 cm", "15 cm"])
    asked = mcl_lab.name_images(folder, sample=60).to_label

    answers = Path(scratch, "labels-1.csv")
    asked["label"] = asked.file.str.extract(r"/(\w+)-")
    asked.to_csv(answers, index=False)
    second = mcl_lab.name_images(folder, sample=60, labels=answers)

study.show("slides", DIAGRAM, figures.pollen_diagram(second))
study.show("slide_table", PERCENTAGES, show.slide_table(second))

counts = second.counts.set_index("label")[["estimated", "low", "high"]]
counts["true"] = [40, 30, 20, 50, 10, 30]
caption = "The example's counts over all three slides, with 95% intervals."
study.show("second", caption, counts)

# %% [markdown] tags=["book-only"]
# The sample is shared equally among the slides, with at least 20 images for each. Raise
# `sample` for narrower intervals.
#
# Answer every random image, since the ones that people skip are the hard ones. If you
# skip up to one in ten on a slide, its intervals widen, since the skipped images could
# be of any class. If you skip more, its sample ends at your first gap. If you add
# images or change `seed`, the sample has new members, and the page asks about them.
#
# The run stops if your answers name an unknown file, contradict each other, or have a
# label that looks misspelt. If that label really is a new class, list it in
# `new_classes`.
#
# ## Which names are accepted
#
# A name is *accepted* if `predictions.csv` does not mark it for review. That needs a
# random sample of the image's own slide, because the chance that a name is right
# depends on the mix of classes there. Where birch is rare, most images that look like
# birch may be unusual alders.
#
# | `reason` for review | Meaning |
# |---|---|
# | `unlike its class` | The image lies unusually far from the class that it was given. |
# | `low confidence` | Its `confidence` is below `review_below`. |
# | `class has one label` | An only label cannot be hidden, so the class cannot be checked. |
# | `no random sample` | Nothing else is amiss, but the mix of classes is unknown. |
#
# The confidence is the chance that the name is right, in the mix that the slide's
# sample showed. Without a sample, it takes all classes as equally common.
#
# The sample also tests the confidence, which can be too high if the labelled images are
# clearer than the rest, or if each class was stained differently. We take the sample's
# names with a confidence of 0.9 or more. If under 85% of them were right, no name on
# that slide gets more confidence than the share that was right. Like the counts, this
# test is sharper with a larger sample.
#
# When the model names an image, it treats all classes as equally common, so that it
# finds the rare ones. A tally of its names therefore overstates a rare class. Read the
# counts from the column `estimated` instead. To check itself, the model hides some
# labels in turn. It hides very similar images together, such as two crops of one grain,
# so that neither gives the other away. [The study of pollen](unlabelled.ipynb) and
# [a benchmark](../book/speed.md#naming-and-counting) test the method.
#
# ## A later folder
#
# `mcl predict`, like `mcl_lab.load_run(folder).predict(new)`, suggests a name for each
# image from the saved model alone. It accepts none and counts nothing, since that
# folder has had no sample. For accepted names and counts, put the folder into
# `unlabelled` as one more slide, and run again with your answers so far. The page then
# asks about 20 of its images, or its share of `sample` if that is more.
#
# `mcl predict` says if the images differ from the run's in size or in being grey. It
# takes `review_below`, `white`, and `embedding` for a model's folder that has moved.
#
# ## The files of a run
#
# | File | Holds |
# |---|---|
# | `results.csv` | Each class's tallies. After a random sample, also its `estimated` count outside the class folders, answered images included, with a 95% interval from `low` to `high`. |
# | `slides.csv` | The same three for each `slide` and `label`, and as `percent`, `percent_low` and `percent_high`. Then the slide's `slide_images` and `slide_answers`. Images in no slide's folder form one more slide. |
# | `accuracy.csv` | The share of right names: the mean `per_class`, on images like the labelled ones, and after a random sample the `accuracy` of all names. |
# | `to_label.csv` | `file`, `why` (`random` or `doubtful`) and an empty `label`. |
# | `predictions.csv` | Each `file` and its `slide`, with your `label`, the `prediction`, its `confidence`, the `runner_up`, a `review` mark with its `reason`, and any earlier file that it is a `copy_of`. |
#
# ## Add a pretrained model
#
# An *embedding* is a pretrained network's description of an image. It joins the other
# features, and [gave better names](unlabelled.ipynb) on pollen.
#
# ```bash
# uv sync --extra embedding
# uv run --extra embedding mcl run own_images -p images my-images \
#     -p embedding facebook/dinov2-small -o runs/dino
# ```
#
# On Linux, you save several GB if you install `transformers` and
# [torch's CPU build](https://pytorch.org/get-started/locally/) in place of that extra.
#
# `embedding` is a folder, or `NAME` or `NAME@REVISION` on the Hugging Face hub. The
# model above (88 MB, Apache 2.0) is pinned to one revision. Only settings and
# safetensors weights are fetched, none of the model's code runs, and your images stay
# on your computer. `mcl predict` refuses other weights than the run's.
#
# The whole frame is squeezed into a square, of 126 pixels for DINOv2, and the leading
# principal components of the network's output are kept. A family of models that we
# cannot read is refused, with a list of those that we can.
#
# ## Paper B's experiment, or only the features
#
# ```bash
# uv run mcl run pollen -p images my-images -p crop 1 -p labels_per_class 2 \
#     -o runs/curves
# uv run mcl features my-images --crop 1 -o features.csv
# ```
#
# By default these two commands use the central half of each side, which suits a small
# object in a wide frame. `pollen` tests on half of the images, so a class needs twice
# `labels_per_class`.
#
# `--features` chooses among the [sets of features](../book/api.md#image-features). They
# are kept in `mcl/image-features.sqlite` in your user cache, at 5 to 70 kB an image.
# You may delete that file.
#
# ## What a folder may hold
#
# A run lists whatever it passes over or merges.
#
# | In the folder | What happens |
# |---|---|
# | PNG, JPEG, TIFF, BMP | Read upright, in grey or colour, in any mix of sizes. Colour of 16 bits is used at 8. |
# | A focus stack in one TIFF, also from ImageJ or as OME-TIFF | Read as each pixel's darkest value on a bright ground, and its brightest on a dark one. The page shows a few. If the file does not say what its pages are, they are taken as planes of focus. |
# | Other, hidden and system files, and the folder of a run | Passed over. |
# | Links, and folders inside a class | Followed. Their images belong to that class. |
# | `train`, `val` and `test`, holding classes | Merged. |
# | Loose images, and `unlabelled`, `unlabeled` or `no_label` | Named by `own_images`, and left out by `pollen`. `mcl features` leaves out the loose ones. |
# | A folder such as `unknown` or `unsorted`, or `Oak` beside `oak` | `own_images` stops, unless you list it in `new_classes`. |
# | One picture twice | Counts once, so it is never on both sides of a split. Identical copies in different classes lose their label. `mcl features` keeps every file. |
# | Transparency, or a colour profile | Ignored, unless the drawing lies in the transparency. |
# | 12 or 14 bits stored in 16; signed or floating-point values | Set `white` (4095 for 12 bits), unless a TIFF states its depth. Without it, the run stops at a 16-bit image that uses a quarter of its range at most. Values that are negative or out of range are refused. |
# | A damaged file, a stack of stains or times, a name that is not UTF-8 | The run stops, counts such files and names a few. |
#
# Copies are found across formats, sizes, quarter turns and mirror images. Images that
# are cut differently, turned by another angle or very heavily compressed count as
# different pictures, as do two photographs of one object.
#
# | What | Limit |
# |---|---|
# | an image, or a page of a stack | 50 megapixels |
# | a stack | 500 pages, and 1,000 megapixels in all |
# | images in a folder | 100,000 |
# | classes in `own_images` | 200 |
# | `sample` and `doubtful` | 2,000 each |
