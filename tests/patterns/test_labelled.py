import numpy as np
import pytest

from bamstudio.core.errors import InputError
from bamstudio.patterns.labelled import find_labelled, load_labelled


def write_classes(folder, count):
    for label in ("cat", "dog"):
        (folder / label).mkdir(parents=True)
        for index in range(count):
            (folder / label / f"{label}{index}.txt").write_text("#.\n.#\n")


@pytest.mark.parametrize(
    ("name", "counts", "side", "first"),
    [("MNIST", (60_000, 10_000), 28, "50419"), ("USPS", (7_291, 2_007), 16, "65473")],
)
def test_full_data_sets(shared, name, counts, side, first):
    folder = shared / "data" / name.lower()
    assert folder in find_labelled(shared / "data")
    data = load_labelled(folder)
    assert (data.name, data.train.labels[:5]) == (name, tuple(first))
    for part, count in zip((data.train, data.test), counts, strict=True):
        assert (part.values.shape, part.values.dtype) == ((count, side, side), np.float32)
        assert (np.median(part.values[:, 0, 0]), part.values.max()) == (-1, 1)
        assert len(np.unique(part.values[:50])) > 100


def test_train_and_test_folders(tmp_path):
    write_classes(tmp_path / "train", 2)
    write_classes(tmp_path / "test", 1)
    data = load_labelled(tmp_path)
    assert (data.train.labels, data.test.labels) == (("cat", "cat", "dog", "dog"), ("cat", "dog"))
    assert find_labelled(tmp_path) == [tmp_path]


def test_tables_need_labels(tmp_path):
    (tmp_path / "train.csv").write_text("label,u1,u2\n1,1,0\n0,0,1\n")
    (tmp_path / "test.csv").write_text("label,u1,u2\n0,1,1\n")
    assert load_labelled(tmp_path).test.labels == ("0",)
    (tmp_path / "test.csv").write_text("u1,u2\n1,1\n")
    with pytest.raises(InputError, match=r"test\.csv: there are no labels"):
        load_labelled(tmp_path)


def test_class_folders_are_split_by_seed(tmp_path):
    write_classes(tmp_path / "pets", 10)
    assert find_labelled(tmp_path) == find_labelled(tmp_path / "pets") == [tmp_path / "pets"]
    first, again, other = (load_labelled(tmp_path / "pets", seed=seed) for seed in (0, 0, 1))
    assert first.test.names == again.test.names != other.test.names
    assert first.test.labels == ("cat", "cat", "dog", "dog")
    assert len({*first.train.names, *first.test.names}) == len(first.train) + len(first.test) == 20


def test_a_folder_with_no_set(tmp_path):
    assert find_labelled(tmp_path) == []
    with pytest.raises(InputError, match="expected MNIST"):
        load_labelled(tmp_path)
