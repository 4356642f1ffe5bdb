"""X bitmaps, in the X11 form (bytes) and the X10 form (16-bit words). A set bit is ink.

Pillow misreads one-digit hex, comments among the data and some X10 files, hence this parser.
"""

import json
import re
from pathlib import Path

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.patterns.coding import is_bipolar
from bamstudio.patterns.formats.source import Parsed, Source, quoted
from bamstudio.patterns.sets import PatternSet

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|//[^\n]*", re.DOTALL)
_BITMAP = re.compile(r"([^{]*)\{([^}]*)\}")
_NOTE = re.compile(r'/\* (name|label): (".*") \*/')
_SIZE = re.compile(r"#[ \t]*define\s+\S*?(width|height)\s+([0-9]{1,9})\b")
_TYPE = re.compile(r"\b(char|short|uint8_t)\s+(?:const\s+)?([^\s\[]+)")
_NUMBER = re.compile(r"0[xX][0-9a-fA-F]{1,4}|0|[1-9][0-9]{0,4}")


def read(source: Source) -> Parsed:
    text = source.read_text().replace("\r", "\n")
    # Blanking comments in place keeps every position.
    code = _COMMENT.sub(lambda comment: " " * len(comment[0]), text)
    grids: list[Array] = []
    notes, names, end = [], [], 0
    while bitmap := _BITMAP.match(code, end):
        place, end = f"bitmap {len(grids) + 1}", bitmap.end()
        sizes = {side: int(size) for side, size in _SIZE.findall(bitmap[1])}
        if len(sizes) < 2 or not (declared := _TYPE.search(bitmap[1])):
            raise source.error("expected a width, a height and an array of char or short", place)
        shape, bits = (sizes["height"], sizes["width"]), 16 if declared[1] == "short" else 8
        if grids and shape != grids[0].shape:
            raise source.error("it differs in size from the first", place)
        source.check_shape((len(grids) + 1, *shape))
        words = [word.strip() for word in bitmap[2].rstrip().removesuffix(",").split(",")]
        if len(words) != (needed := shape[0] * -(-shape[1] // bits)):
            raise source.error(f"its size needs {needed} values, not {len(words)}", place)
        for word in words:
            if not _NUMBER.fullmatch(word) or int(word, 0) >> bits:
                raise source.error(f"{quoted(word)} is not a number of {bits} bits", place)
        packed = np.array([int(word, 0) for word in words], f"<u{bits // 8}").view(np.uint8)
        grids.append(np.unpackbits(packed.reshape(shape[0], -1), 1, shape[1], "little"))
        with source.decoding("an XBM"):
            notes.append({key: json.loads(it) for key, it in _NOTE.findall(text, *bitmap.span(1))})
        names.append(notes[-1].get("name", declared[2].removesuffix("_bits")))
    if not grids or code[end:].strip("; \t\n"):
        raise source.error("this is not an X bitmap, or it is cut short or ends in stray text")
    labels = tuple(note["label"] for note in notes if "label" in note)
    ink = np.stack(grids).astype(np.float32) * 2 - 1
    return Parsed(
        -ink if source.options.colour else ink,  # in colour, ink is black
        tuple(names) if len(grids) > 1 or "name" in notes[0] else None,
        labels if len(labels) == len(grids) else None,
        "exported" if "name" in notes[0] else "ink",
    )


def write(patterns: PatternSet, path: Path) -> None:
    """Write the patterns as consecutive bitmaps, each with its name in a C comment."""
    if not is_bipolar(patterns.values):
        raise InputError("XBM holds only black and white, not greys; use PNG, CSV or NPZ")
    _, rows, columns = patterns.values.shape
    packed = np.packbits(patterns.values > 0, axis=2, bitorder="little")
    with path.open("w", encoding="ascii", newline="\n") as stream:
        for index, grid in enumerate(packed):
            identifier = f"pattern{index + 1}"
            data = ",\n".join("  0x" + row.tobytes().hex(",").replace(",", ", 0x") for row in grid)
            # The comments follow the sizes, since some programs want the width first.
            stream.write(f"#define {identifier}_width {columns}\n")
            stream.write(f"#define {identifier}_height {rows}\n")
            for key, texts in (("name", patterns.names), ("label", patterns.labels)):
                if texts is not None:
                    text = json.dumps(texts[index]).replace("*", "\\u002a")  # */ would end it
                    stream.write(f"/* {key}: {text} */\n")
            stream.write(f"static unsigned char {identifier}_bits[] = {{\n{data}\n}};\n")
