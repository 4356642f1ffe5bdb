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
from bamstudio.patterns.formats.source import Found, Source, quoted
from bamstudio.patterns.sets import PatternSet

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|//[^\n]*", re.DOTALL)
_NOTE = re.compile(r'/\* (name|label): (".*") \*/')
_SIZE = re.compile(r"#[ \t]*define\s+\S*?(width|height)\s+([0-9]{1,9})\b")
_TYPE = re.compile(r"\b(char|short|uint8_t)\s+(?:const\s+)?([^\s\[]+)")
_NUMBER = re.compile(r"0[xX][0-9a-fA-F]{1,4}|0|[1-9][0-9]{0,4}")


def read(source: Source) -> Found:
    text = "".join(line.rstrip("\r\n") + "\n" for line in source.read_lines())
    # Blanking comments in place keeps every position and line number.
    code = _COMMENT.sub(lambda comment: re.sub(".", " ", comment[0]), text)
    grids: list[Array] = []
    notes: list[dict[str, str]] = []
    identifiers = []
    start = 0

    def error(cause: str, position: int) -> InputError:
        return source.error(cause, f"line {code.count(chr(10), 0, position) + 1}")

    while (opening := code.find("{", start)) >= 0:
        sizes = {side: int(size) for side, size in _SIZE.findall(code, start, opening)}
        declared = _TYPE.search(code, start, opening)
        if len(sizes) < 2 or not declared:
            raise error("expected a width, a height and an array of char or short", opening)
        shape = sizes["height"], sizes["width"]
        if grids and shape != grids[0].shape:
            raise error("this bitmap differs in size from the first", opening)
        source.check_shape((len(grids) + 1, *shape))
        closing = code.find("}", opening)
        if closing < 0:
            raise error("the file is cut short, with no closing brace", len(code) - 1)
        bits = 16 if declared[1] == "short" else 8
        expected = shape[0] * -(-shape[1] // bits)
        body = code[opening + 1 : closing].rstrip().removesuffix(",")
        if body.count(",") + 1 != expected:
            cause = f"{shape[0]}×{shape[1]} needs {expected} values, not {body.count(',') + 1}"
            raise error(cause, closing)
        words, position = [], opening + 1
        for item in body.split(","):
            if not _NUMBER.fullmatch(item.strip()) or (word := int(item.strip(), 0)) >> bits:
                cause = f"{quoted(item)} is not a number of {bits} bits"
                raise error(cause, position + len(item.rstrip()))
            words.append(word)
            position += len(item) + 1
        packed = np.array(words, f"<u{bits // 8}").view(np.uint8).reshape(shape[0], -1)
        grids.append(np.unpackbits(packed, axis=1, count=shape[1], bitorder="little"))
        try:
            notes.append({key: json.loads(it) for key, it in _NOTE.findall(text, start, opening)})
        except ValueError:
            raise error("the comment that names this bitmap is damaged", opening) from None
        identifiers.append(declared[2].removesuffix("_bits"))
        start = closing + 1
    if not grids:
        raise source.error("this is not an X bitmap, or it is cut short before its data")
    if code[start:].strip("; \t\n"):
        raise error("the file is cut short, or has stray text after its data", len(code) - 1)
    names = tuple(note.get("name", other) for note, other in zip(notes, identifiers, strict=True))
    labels = tuple(note["label"] for note in notes if "label" in note)
    ink = np.stack(grids).astype(np.float32) * 2 - 1
    return Found(
        -ink if source.options.colour else ink,  # in colour, ink is black
        names if len(grids) > 1 or "name" in notes[0] else None,
        labels if len(labels) == len(grids) else None,
        "exported" if "name" in notes[0] else "ink",
    )


def write(patterns: PatternSet, path: Path) -> None:
    """One bitmap after another, as in any C file, each with its name in a comment."""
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
                    stream.write(f"/* {key}: {_comment_safe(texts[index])} */\n")
            stream.write(f"static unsigned char {identifier}_bits[] = {{\n{data}\n}};\n")


def _comment_safe(text: str) -> str:
    return json.dumps(text).replace("*", "\\u002a")
