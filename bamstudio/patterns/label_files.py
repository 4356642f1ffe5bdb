"""Gives a file of patterns the labels in a file beside it, as y.npy does for X.npy."""

import csv
import re
from dataclasses import replace
from pathlib import Path

from bamstudio.patterns.formats import image, npy, table
from bamstudio.patterns.formats.arrays import KIND_KEYS, LABEL_KEYS
from bamstudio.patterns.formats.columns import is_one_hot
from bamstudio.patterns.formats.sizing import regrouped
from bamstudio.patterns.formats.source import PICKLE, Parsed, Source

_LABELS = re.compile(r"(train_|test_)?(y|labels?|targets?)(_train|_test)?\..*", re.IGNORECASE)
_VECTOR = re.compile(r"[01]{3,}|[-+.\de]+([\s;]+[-+.\de]+)+")
_NOT_LABELS = (
    "it is no list of labels, in text or NPY, for {}. If they are the sides of pairs, give each as "
    "its own set; if each is one grid, set the layout to grid; if it holds more patterns, rename it"
)


def with_label_files(files: list[Source]) -> list[Source]:
    """Return the files of patterns, each with the labels from any file that holds them."""
    for own in [it for it in files if it.reader is not image.read and not it.label]:
        if not (parts := _LABELS.fullmatch(Path(own.name).name)):
            continue
        others, is_y = [it for it in files if it is not own], parts[2] in "yY"
        if not is_y and own.reader not in (npy.read_npy, table.read):
            continue
        name = re.compile(rf"(?i){parts[1] or ''}(x|images|data|features){parts[3] or ''}\.")
        # Among other letters, y is a pattern.
        named = [it for it in others if name.match(Path(it.name).name)]
        partners = named if named and (parts[1] or parts[3] or not is_y) else others
        if len(partners) == 1 and (partner := partners[0]).reader is not image.read:
            found = regrouped(partner.reader(partner), partner)
            if is_y and (len(found.values) < 2 or found.values[0].size < 2):
                continue
            if labels := _labels(own, found, is_y):
                found = replace(found, labels=labels, is_bare=False, other_layout="")
                labelled = replace(partner, reader=lambda _, found=found: found)  # type: ignore[misc]
                files = [labelled if it is partner else it for it in others]
            elif named and found.coding != "ink":
                raise own.error(_NOT_LABELS.format(Path(partner.name).name))
        elif others and not is_y:
            own.note("it was passed over, as it does not belong to one file of patterns")
            files = others
    return files


def _labels(source: Source, found: Parsed, may_be_pattern: bool) -> tuple[str, ...]:
    """Return a label for each pattern found, or none if the file is a table that may be one."""
    count, is_list = len(found.values), False
    if source.reader is npy.read_npy:
        if (array := npy.load_npy(source)).dtype == object:
            raise source.error(PICKLE)
        if array.ndim == 2 and min(array.shape) > 1 and array.shape != found.values.shape:
            array = array.argmax(axis=1) if is_one_hot(array) else array
        is_list = array.size in array.shape
        texts = list(map(str, array.astype(str).flat)) if is_list else []
    elif source.reader is table.read:
        lines = source.read_text().strip().splitlines()
        with source.decoding("a CSV"):
            rows = list(csv.reader(lines if lines[1:] else re.split(r"[\s,;]+", "".join(lines))))
        titles = (*LABEL_KEYS, *KIND_KEYS, "0", "x")  # pandas and R give the last two
        has_header = len(rows) == count + 1 and "".join(rows[0][-1:]).lower() in titles
        texts = ["".join(row[-1:]).strip() for row in rows[has_header:]]
        is_list = max(map(len, rows)) <= 1 + has_header and not all(map(_VECTOR.fullmatch, texts))
        if is_list and has_header and rows[0] == ["0"]:
            source.note("this 0 was taken for a header", "line 1")
    if not is_list and may_be_pattern:
        return ()
    if not is_list or len(texts) != count:
        raise source.error(
            f"it does not list one label for each of the {count:,} patterns beside it"
        )
    return tuple(
        f"{float(it):g}" if re.fullmatch(r"-?\d+\.\d+(e.\d+)?", it) else it for it in texts
    )
