from mcl_lab.images import show
from mcl_lab.images.run import NamedImages


def assumed_mix(results: NamedImages) -> str:
    return show.METHODS[results.method]


def to_label_next(results: NamedImages) -> show.Sheet:
    doubtful = results.to_label.file[results.to_label.why == "doubtful"]
    names = results.predictions.set_index("file").prediction[doubtful]
    return {"In doubt": names.to_dict(), **show.strangers(results)}
