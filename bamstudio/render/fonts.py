"""Finds the installed fonts, and measures the width of text in them."""

from difflib import get_close_matches
from functools import cache, lru_cache

from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path

from bamstudio.core.errors import InputError
from bamstudio.render.text import one_line

# The first ships with matplotlib, so every machine gives the same bytes. An SVG names them all.
FALLBACKS = ["DejaVu Sans", "Verdana", "Arial", "Helvetica"]
# matplotlib's fonts for formulas, and the like, which lack the alphabet or put it elsewhere.
_NOT_FOR_TEXT = ("cm", "STIXSize", "STIXNon", "DejaVu Sans Display", "DejaVu Serif Display", "Last")


@cache
def typefaces() -> list[str]:
    names = {font.name for font in fontManager.ttflist}
    return sorted(name for name in names if not name.startswith((*_NOT_FOR_TEXT, ".")))


@cache
def family(typeface: str) -> tuple[str, ...]:
    """Return an installed font's name and its fallback, or raise InputError if it is missing."""
    for name in typefaces():
        if name.casefold() == typeface.strip().casefold():
            return name, "sans-serif"
    near = get_close_matches(typeface, typefaces(), 3, 0)
    raise InputError(
        f"The font “{one_line(typeface)}” is not installed: expected one such as {', '.join(near)}"
    )


@lru_cache(maxsize=4096)
def text_width(text: str, family: tuple[str, ...], points: float, bold: bool = False) -> float:
    """Return the width of a line of text in inches."""
    font = FontProperties(family=list(family), size=points, weight="bold" if bold else "normal")
    width = text_to_path.get_text_width_height_descent(one_line(text), font, ismath=False)[0]
    return 1.04 * width / 72  # hinted text runs a little wider
