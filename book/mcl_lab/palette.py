"""Okabe and Ito's colours, which colour-blind readers can tell apart, and two greys."""

ORANGE, SKY, GREEN, BLUE = "#E69F00", "#56B4E9", "#009E73", "#0072B2"
RED, PURPLE, GREY, BLACK = "#D55E00", "#CC79A7", "#777777", "#111111"
CYCLE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY)  # matplotlib's C0, C1 and so on
