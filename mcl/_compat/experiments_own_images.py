from types import SimpleNamespace

from mcl_lab.images import run as today
from mcl_lab.images.show import named


def run(settings: today.Settings) -> SimpleNamespace:
    result = today.run(settings)
    return SimpleNamespace(**result._asdict(), classes=result.counts, pool=named(result))
