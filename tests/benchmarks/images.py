"""Image features, a rerun, the memory for 20,000 images, and two rounds of answers."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

MANY = 20_000
# Each call has a process of its own, whose clock starts after the imports.
TIMED = """
import json, os, re, sys, time, warnings
from mcl_lab import image_features
warnings.simplefilter("ignore")
wall, cpu = time.perf_counter(), sum(os.times()[:4])
image_features(sys.argv[1], crop=float(sys.argv[2]))
# Not getrusage, whose peak starts at the parent's.
peak = int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]) / 1e3
print(json.dumps([time.perf_counter() - wall, sum(os.times()[:4]) - cpu, peak]))
"""


def cost(folder, crop, cache):
    """Wall seconds, CPU seconds and MB."""
    command = [sys.executable, "-c", TIMED, str(folder), str(crop)]
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    return json.loads(done.stdout)


def row(job, costs):
    wall, cpu, megabytes = costs
    return {
        "job": job,
        "seconds": f"{wall:.1f}",
        "CPU seconds": f"{cpu:.1f}",
        "MB": f"{megabytes:.0f}",
    }


def write_noise(folder, count):
    folder.mkdir(parents=True)
    rng = np.random.default_rng(0)
    for number in range(count):
        Image.fromarray(rng.integers(0, 256, (64, 64), np.uint8)).save(
            folder / f"{number}.bmp"
        )


def real_images(scratch, crops=(0.5, 1)):
    images = shutil.copytree(
        Path(os.environ["MCL_DATA"], "polen23e"), scratch / "polen23e"
    )
    for crop in crops:
        yield row(f"POLEN23E, crop {crop:g}", cost(images, crop, scratch))
    write_noise(images / "added", 5)
    yield row("again, with five more images", cost(images, crops[-1], scratch))


def many_images(scratch):
    write_noise(scratch / "many/noise", MANY)
    return row(f"{MANY:,} small synthetic images", cost(scratch / "many", 1, scratch))


def two_rounds(scratch):
    """`mcl run own_images` on the 3,000 stand-in images, and again with the answers."""
    images = scratch / "slide"
    for number, path in enumerate(
        sorted(Path(os.environ["MCL_DATA"], "pollen").glob("*/*"))
    ):
        place = images / (
            path.parent.name if number % 40 == 0 else f"unlabelled/{path.parent.name}"
        )
        place.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, place)
    command = [
        Path(sys.executable).with_name("mcl"),
        "run",
        "own_images",
        "-p",
        "images",
        images,
    ]
    environment = os.environ | {"XDG_CACHE_HOME": str(scratch / "rounds")}
    for job, answers in {
        "first": [],
        "second": ["-p", "labels", scratch / "labels.csv"],
    }.items():
        wall = time.perf_counter()
        cpu = sum(os.times()[:4])
        subprocess.run(
            [*command, *answers, "-o", scratch / job], env=environment, check=True
        )
        yield {
            "job": f"{job} round of own_images, 3,000 stand-in images",
            "seconds": f"{time.perf_counter() - wall:.1f}",
            "CPU seconds": f"{sum(os.times()[:4]) - cpu:.1f}",
        }
        asked = pd.read_csv(scratch / job / "to_label.csv")
        asked.assign(label=asked.file.str.split("/").str[1]).to_csv(
            scratch / "labels.csv"
        )


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        return [
            *real_images(Path(scratch)),
            many_images(Path(scratch)),
            *two_rounds(Path(scratch)),
        ]
