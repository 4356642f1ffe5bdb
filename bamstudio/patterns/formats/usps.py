"""The USPS text format: on each line a digit, then 256 greys in [−1, 1]."""

import numpy as np

from bamstudio.core.errors import InputError
from bamstudio.patterns.formats import table
from bamstudio.patterns.formats.cells import TEXT, split_rows
from bamstudio.patterns.formats.levels import to_ink
from bamstudio.patterns.formats.sizing import final_shape
from bamstudio.patterns.formats.source import Found, Source, quoted

SHAPE = (16, 16)
_WIDTH = 257


def read(source: Source) -> Found:
    lines = source.read_lines()
    try:
        return _read_digits(lines, source)
    except InputError:
        if len(lines) < 2 or any(len(line.split()) == _WIDTH for line in lines[:5]):
            raise
        return table.read_lines(lines, source)  # other data sets use these endings too


def _read_digits(lines: list[str], source: Source) -> Found:
    rows = split_rows(lines, source)
    final_shape(len(rows), SHAPE, source)
    for row in rows:
        if len(row) != _WIDTH:
            cause = f"expected a digit and 256 greys, but found {len(row)} values in all"
            raise source.error(cause, row.place())
        if float(row.numbers[0]) not in range(10):
            raise source.error(f"{quoted(row.cell(0))} is not a digit", row.place(0))
        if TEXT in row.numbers:
            column = int((row.numbers == TEXT).argmax())
            raise source.error(f"{quoted(row.cell(column))} is not a number", row.place(column))
    numbers = np.stack([row.numbers[1:] for row in rows])
    values = to_ink(numbers, source, lambda at: rows[at[0]].place(at[1] + 1), is_ink=True)
    labels = tuple(str(int(row.numbers[0])) for row in rows)
    return Found(values.reshape(-1, *SHAPE), labels=labels)
