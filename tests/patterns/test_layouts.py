"""Random patterns, written in each layout without the package's writers, read back the same."""

import json
from functools import partial

import numpy as np
import openpyxl
import pytest
from scipy.io import savemat

from bamstudio.patterns.reading import read_patterns
from tests.patterns.files import drawing

SYMBOLS = ["#.", "X.", "XO", "*.", "o-", "@_", "█░", "■□", "10", "1.", "+-", "* ", "# ", "1 ", "X "]
PARTINGS = {
    "gaps": lambda name, rows: [*rows, ""],
    "rules": lambda name, rows: [*rows, "=" * 12],
    "names": lambda name, rows: [name, *rows],
    "titles": lambda name, rows: [f"Letter {name}", *rows, ""],
    "labels": lambda name, rows: [*rows, f" {ord(name) % 8 + 2}"],
}


def random_grids(rng):
    """Each has ink in every row and column, since blank paper shows no empty margin."""
    shape = rng.integers(2, 7), rng.integers(4, 9), rng.integers(4, 9)
    while True:
        grids = rng.choice([-1, 1], shape)
        if (grids.max(axis=1) == 1).all() and (grids.max(axis=2) == 1).all():
            return grids


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def table(rows, rng):
    separator, off = pick(rng, [",", ", ", ";", "\t", " "]), pick(rng, ["0", "-1"])
    return [separator.join(off if cell == -1 else str(cell) for cell in row) for row in rows]


def save(path, lines):
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def size(grids):
    return {"rows": grids.shape[1], "columns": grids.shape[2]}


def flat(grids):
    return grids.reshape(len(grids), -1).tolist()


def parted(blocks, names, parting, folder, rng):
    lines = pick(rng, [[], ["Some practice letters", ""], ["count = 5", "made by hand", ""]])
    for name, rows in zip(names, blocks, strict=True):
        lines = lines + PARTINGS[parting](name, rows)
    expected = {
        "names": {"names": names},
        "titles": {"names": tuple(f"Letter {name}" for name in names)},
        "labels": {"labels": tuple(str(ord(name) % 8 + 2) for name in names)},
    }
    return save(folder / pick(rng, ["a.txt", "a.pat", "a"]), lines), {}, expected.get(parting, {})


def drawn(parting, grids, names, folder, rng):
    symbols, between, trim = pick(rng, SYMBOLS), pick(rng, ["", " "]), pick(rng, [str, str.rstrip])
    blocks = [list(map(trim, drawing(grid, *symbols, between))) for grid in grids]
    return parted(blocks, names, parting, folder, rng)


def number_grids(parting, grids, names, folder, rng):
    lines = np.array(table(np.concatenate(grids), rng)).reshape(len(grids), -1)
    return parted(lines.tolist(), names, parting, folder, rng)


def stacked(grids, names, folder, rng):
    return save(folder / "a.csv", table(np.concatenate(grids), rng)), size(grids), {}


def stacked_under_sizes(grids, names, folder, rng):
    _, rows, columns = grids.shape
    lines = [f"{rows} {columns}", *drawing(np.concatenate(grids), "*", ".")]
    return save(folder / "a.dat", lines), {}, {}


def one_run(grids, names, folder, rng):
    rows = grids.reshape(pick(rng, [(1, -1), (-1, 1)]))
    return save(folder / "a.dat", table(rows, rng)), size(grids), {}


def grid_a_file(grids, names, folder, rng):
    for name, grid in zip(names, grids, strict=True):
        save(folder / f"{name}.txt", table(grid, rng))
    return folder, pick(rng, [{"layout": "grid"}, size(grids)]), {"names": names}


def columns(grids, names, folder, rng):
    path = save(folder / "a.csv", table([names, *zip(*flat(grids), strict=True)], rng))
    return path, {"layout": "columns", **size(grids)}, {"names": names}


def column_by_column(grids, names, folder, rng):
    path = save(folder / "a.csv", table(flat(grids.swapaxes(1, 2)), rng))
    return path, {"transpose": True, **size(grids)}, {}


def spaced_names(grids, names, folder, rng):
    names = tuple(f"letter {index}" for index in range(len(grids)))
    lines = [
        "\t".join(map(str, [name, *row])) for name, row in zip(names, flat(grids), strict=True)
    ]
    return save(folder / "a.tsv", lines), size(grids), {"names": names}


def one_hot(grids, names, folder, rng):
    labels = rng.integers(4, size=len(grids))
    rows = np.c_[flat(grids), np.eye(4, dtype=int)[labels] * 2 - 1]
    return (
        save(folder / "a.data", table(rows, rng)),
        size(grids),
        {"labels": tuple(map(str, labels))},
    )


def totals(grids, names, folder, rng):
    bits = np.array(flat(grids)).clip(0)
    rows = [[name, *row] for name, row in zip((*names, "Total"), [*bits, bits.sum(0)], strict=True)]
    return save(folder / "a.csv", table(rows, rng)), size(grids), {"names": names}


def workbook(path, sheets, margin=0):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in [[]] * margin + rows:
            sheet.append([None] * margin + list(row))
    book.save(path)
    return path


def sheet_of_rows(grids, names, folder, rng):
    rows = [[name, *row] for name, row in zip(names, flat(grids), strict=True)]
    sheets = {"Notes": [["Typed in class"]], "Letters": rows}
    return workbook(folder / "a.xlsx", sheets, rng.integers(2)), size(grids), {"names": names}


def sheet_of_drawings(grids, names, folder, rng):
    on, off = pick(rng, [(1, 0), (1, -1), ("x", None), (1, None), ("#", ".")])
    rows = [
        row
        for name, grid in zip(names, grids, strict=True)
        for row in ([name], *([on if cell > 0 else off for cell in line] for line in grid), [])
    ]
    return workbook(folder / "a.xlsx", {"A": rows}, rng.integers(2)), {}, {"names": names}


def sheet_a_pattern(grids, names, folder, rng):
    sheets = dict(zip(names, grids.tolist(), strict=True))
    return workbook(folder / "a.xlsx", sheets), {}, {"names": names}


def matlab(grids, names, folder, rng):
    cells = np.empty((1, len(grids)), object)
    cells[0, :] = list(grids)
    classes, by_column = np.arange(len(grids)), np.array(flat(grids.swapaxes(1, 2)))
    labelled = {"labels": tuple(map(str, classes))}
    content, options, expected = pick(
        rng,
        [
            ({"fea": by_column, "gnd": classes}, {"transpose": True, **size(grids)}, labelled),
            ({"P": np.transpose(flat(grids)), "n": 3}, size(grids), {}),
            ({"stack": grids.transpose(1, 2, 0)}, {"layout": "columns"}, {}),
            ({"dat": cells, "names": np.array(names, object)}, {}, {"names": names}),
            (dict(zip(names, grids, strict=True)), {}, {"names": names}),
            ({"set": dict(zip(names, grids, strict=True))}, {}, {"names": names}),
            ({"a": flat(-grids), "b": flat(grids)}, {"array": "b", **size(grids)}, {}),
        ],
    )
    savemat(folder / "a.mat", content, do_compression=bool(rng.integers(2)))
    return folder / "a.mat", options, expected


def in_json(grids, names, folder, rng):
    each = pick(rng, [grids.tolist(), [drawing(grid, *"X.") for grid in grids]])
    named = dict(zip(names, each, strict=True))
    content = pick(
        rng,
        [
            named,
            {"title": "Letters", "size": 5, "letters": named},
            {"patterns": each, "names": names, "shape": grids.shape},
            [{"name": name, "grid": grid} for name, grid in named.items()],
            {name: {"grid": grid, "by": "me"} for name, grid in named.items()},
        ],
    )
    return save(folder / "a.json", [json.dumps(content)]), {}, {"names": names}


def array_a_pattern(grids, names, folder, rng):
    np.savez(folder / "a.npz", **dict(zip(names, grids, strict=True)))
    return folder / "a.npz", {}, {"names": names}


LAYOUTS = {
    **{
        f"{it.__name__}-{how}": partial(it, how) for it in (drawn, number_grids) for how in PARTINGS
    },
    **{
        it.__name__: it
        for it in (
            *(stacked, stacked_under_sizes, one_run, grid_a_file, columns, column_by_column),
            *(spaced_names, one_hot, totals, sheet_of_rows, sheet_of_drawings, sheet_a_pattern),
            *(matlab, in_json, array_a_pattern),
        )
    },
}


@pytest.mark.filterwarnings("ignore:.*(one-hot labels|sums up the others)")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_random_patterns_read_back(tmp_path, layout):
    for seed in range(25):
        rng, folder = np.random.default_rng(seed), tmp_path / str(seed)
        folder.mkdir()
        grids = random_grids(rng)
        names = tuple(sorted(rng.choice(list("ABFLOTX"), len(grids), False).tolist()))
        path, options, expected = LAYOUTS[layout](grids, names, folder, rng)
        found = read_patterns(path, **options)
        assert found.values.tolist() == grids.tolist(), (seed, options)
        assert {key: getattr(found, key) for key in expected} == expected, seed
