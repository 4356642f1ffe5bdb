"""Capital letters of real fonts, thinned onto the grid."""

from functools import cache
from pathlib import Path

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError
from bamstudio.patterns.letters import ALPHABET
from bamstudio.patterns.strokes import DEFAULT_GRID
from bamstudio.patterns.thinning import fit_to_grid

_SANS_STYLES = ("", "-Bold", "-Oblique", "-BoldOblique")
SANS_FONTS = (
    *(f"DejaVuSans{style}" for style in _SANS_STYLES),
    *(f"DejaVuSansMono{style}" for style in _SANS_STYLES),
    "cmss10",
)
SERIF_FONTS = (
    *(f"DejaVuSerif{style}" for style in ("", "-Bold", "-Italic", "-BoldItalic")),
    *(f"STIXGeneral{style}" for style in ("", "Bol", "Italic", "BolIta")),
    *("cmtt10", "cmr10", "cmb10", "cmti10"),
)
FONTS = SANS_FONTS + SERIF_FONTS
_POINTS = 96


@cache
def font_letters(font: str, size: int = DEFAULT_GRID) -> Array:
    """A to Z in one of `FONTS`, which matplotlib ships, as read-only bool images."""
    import matplotlib
    from PIL import Image, ImageDraw, ImageFont

    if font not in FONTS:
        raise InputError(f"There is no font {font!r}; choose from {', '.join(FONTS)}")
    face = ImageFont.truetype(Path(matplotlib.get_data_path(), f"fonts/ttf/{font}.ttf"), _POINTS)
    images = []
    for letter in ALPHABET:
        page = Image.new("L", (2 * _POINTS, 2 * _POINTS))
        ImageDraw.Draw(page).text((_POINTS, _POINTS), letter, 255, face, anchor="mm")
        images.append(fit_to_grid(np.asarray(page) > 127, size))
    return frozen(np.array(images))
