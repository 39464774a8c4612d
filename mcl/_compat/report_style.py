from mcl_lab.page import use_style as use  # noqa: F401
from mcl_lab.palette import CYCLE

VIEW_COLOURS = CYCLE[:2]
