# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Name your images with semi-supervised LDA

# %% [markdown] tags=["book-only"]
# Put a few labelled images of each class in a subfolder of its own, and leave the rest beside them:
#
# ```bash
# uv run mcl run own_images -p images my-images -o runs/named
# ```
#
# You get a name for every file, a model for later images, and this page with your own pictures.
# [Your images](../book/images.md) has the details, and
# [Making unlabelled pollen pay](unlabelled.ipynb) the evidence on real pollen.

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
images = ""  # a folder with a subfolder per class, and images to name; empty is an example
embedding = ""  # a pretrained model to add, such as facebook/dinov2-small, or its folder
colour = True  # use the colour of the centre and of its surroundings
size = True  # use the width and height in pixels
uneven = False  # learn the classes' shares even if the images to name look mixed like the labels
crop = 1.0  # central share of each side that is used
white = 0.0  # value of white in images of more than 8 bits; 0 is the file's own
review_below = 0.9  # confidence below which an answer is marked for review
seed = 0  # picks the example's patches; nothing else is random
output_dir = ""  # folder for predictions.csv, results.csv and model.json; empty writes nothing
# fmt: on

# %% tags=["hide-input"]
from mcl.experiments import own_images
from mcl.report import own_images as report
from mcl.report import page

settings = page.start("own_images", globals())
results = own_images.run(settings)
page.save(settings, results=results.classes, predictions=results.predictions)
page.say(*report.summary(results, settings))

# %% [markdown]
# `predictions.csv` has every file's name, confidence and runner-up, and says which to review. An
# image of a class that has no subfolder still gets one of the known names, often a confident one.
#
# ## The classes
#
# A fifth of the labels is hidden in turn, and those images are named like the rest. That gives the
# expected accuracy, calibrates the confidence, and shows which classes can be relied on.

# %% tags=["hide-input"]
page.table(
    report.class_table(results),
    "Found: the class's hidden labels that were named rightly. Right: the hidden labels given this "
    "name that deserved it. The estimated count shares each image among the classes by their "
    "probabilities.",
)

# %% tags=["hide-input"]
if len(results.pool):
    page.say(report.assumed_mix(results))
    page.figure(
        report.counts_figure(results, settings),
        "counts",
        "Bars of the images given each name, split into accepted ones and those to review, with "
        "a mark at the estimated count.",
    )

# %% tags=["hide-input"]
if len(confused := report.confusions(results)):
    page.table(confused, "The classes that get confused most.")
else:
    page.say("No two classes were confused.")

# %% [markdown]
# ## The surest of each class
#
# If these are wrong, do not trust the class.

# %% tags=["hide-input"]
report.contact_sheet(report.surest(results), settings, "No image was named.")

# %% [markdown]
# ## Label these next
#
# Move each into its class's subfolder, or into a new one, and run again.

# %% tags=["hide-input"]
report.contact_sheet(report.to_label_next(results), settings, "No name is in doubt.")

# %% [markdown]
# ## Labels to check
#
# With its label hidden, each of these was taken for another class. The label may be wrong, or the
# image may only be hard.

# %% tags=["hide-input"]
report.contact_sheet(report.mislabelled(results), settings, "No label looks wrong.")

# %% [markdown]
# ## What was read

# %% tags=["hide-input"]
page.say(*report.what_was_read(results, settings))

# %% [markdown]
# `model.json` holds class names, averages and weights, and no image or row of features. This page
# and its notebook hold small copies of the images that they show.
