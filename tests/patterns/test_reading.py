import gzip
import io
import struct
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

from bamstudio.core.errors import InputError, PatternWarning
from bamstudio.patterns.formats import source
from bamstudio.patterns.reading import read_many, read_patterns
from tests.patterns.files import F, idx_bytes, npy_bytes, picture_bytes, read_pasted


@pytest.mark.parametrize(
    "name", ["transparent.png", "sixteen-bit.png", "flat-grey.png", "one-line.xbm", "drawn.txt"]
)
def test_made_letters(shared, name):
    np.testing.assert_array_equal(read_patterns(shared / "cases/made" / name).values, [F])


@pytest.mark.parametrize("name", ["rows.csv", "rows-spreadsheet.csv"])
def test_made_rows(shared, name):
    patterns = read_patterns(shared / "cases/made" / name)
    assert patterns.names == ("first", "second")
    assert patterns.values.tolist() == [[[1, -1, 1, -1, 1, -1]], [[1, 1, 1, -1, -1, -1]]]


@pytest.mark.parametrize(
    ("name", "columns", "rows", "ink"),
    [
        ("left_ptr.xbm", 16, 16, 54),
        ("x10_basic_read.xbm", 17, 3, 34),
        ("bpp1-indexed.x10.xbm", 32, 32, 540),
        ("bpp1-grayscale.ascii.pbm", 32, 32, 512),
        ("hopper_1bit.pbm", 128, 128, 10_967),
        ("hopper_underscore.xbm", 128, 128, 10_014),
    ],
)
def test_public_bitmaps(shared, name, columns, rows, ink):
    values = read_patterns(shared / "cases/public" / name).values
    assert (values.shape, (values == 1).sum()) == ((1, rows, columns), ink)


def test_x10_words_put_their_low_bit_first(tmp_path):
    path = tmp_path / "a.xbm"
    path.write_text("#define a_width 10\n#define a_height 1\nstatic short a_bits[] = {0x0203,};")
    assert np.flatnonzero(read_patterns(path).values > 0).tolist() == [0, 1, 9]


@pytest.mark.parametrize("kind", ["PNG", "BMP", "GIF", "PPM", "JPEG", "TIFF"])
def test_picture_formats(kind):
    values = read_pasted(picture_bytes(np.where(F > 0, 0, 255), kind)).values
    np.testing.assert_allclose(values, [F], atol=0.2 if kind == "JPEG" else 0)


def test_camera_turn_is_applied():
    exif = Image.Exif()
    exif[0x0112] = 6
    data = picture_bytes(np.rot90(np.where(F > 0, 0, 255)), "JPEG", exif=exif)
    np.testing.assert_array_equal(np.sign(read_pasted(data).values), [F])


def test_white_on_transparent_is_ink():
    pixels = np.full((*F.shape, 4), 255)
    pixels[..., 3] = np.where(F > 0, 255, 0)
    np.testing.assert_array_equal(read_pasted(picture_bytes(pixels)).values, [F])


def test_a_folder_shares_one_ink_and_keeps_greys(tmp_path):
    digit = np.zeros((12, 12))
    digit[3:9, 5], digit[3:9, 6] = 255, 51
    bold = np.where(digit > 0, 0, 255)
    for name, pixels in (("d10", bold), ("d2", digit), ("D1", digit)):
        (tmp_path / f"{name}.png").write_bytes(picture_bytes(pixels))
    for clutter in ("._d1.png", "Thumbs.db", "README.txt", "~$book.csv"):
        (tmp_path / clutter).write_text("clutter")
    patterns = read_patterns(tmp_path)
    assert patterns.names == ("D1", "d2", "d10")
    np.testing.assert_allclose(patterns.values, np.array([digit, digit, bold]) / 127.5 - 1, 1e-6)
    np.testing.assert_array_equal(read_patterns(tmp_path, ink="dark").values, -patterns.values)
    with pytest.raises(InputError, match="no transparency"):
        read_patterns(tmp_path, ink="alpha")


def test_a_large_photograph_is_shrunk(tmp_path):
    path = tmp_path / "photo.png"
    path.write_bytes(picture_bytes(np.tile(np.arange(200).repeat(2), (600, 1))))
    with pytest.warns(PatternWarning, match="shrunk to 64×43"):
        assert read_patterns(path).values.shape == (1, 64, 43)
    small = read_patterns(path, rows=3).values
    np.testing.assert_allclose(small, 1 - np.tile([49.5, 149.5], (1, 3, 1)) / 127.5, atol=1e-5)
    cut = read_patterns(path, rows=1, columns=2, binarise=True, threshold=-0.5)
    assert cut.values.tolist() == [[[1, 1]]]


def test_several_files_must_agree_in_size(tmp_path):
    paths = [tmp_path / "a.txt", tmp_path / "b.txt"]
    paths[0].write_text("#.\n.#\n")
    paths[1].write_text("#..\n")
    with pytest.raises(InputError, match=r"b\.txt: its patterns are 1×3.*a\.txt are 2×2"):
        read_many(paths)
    assert read_patterns(tmp_path, rows=4, columns=4).values.shape == (2, 4, 4)


@pytest.mark.parametrize(
    "array", [F > 0, (F > 0) * 1, F.astype(">f8"), np.uint8(F > 0) * 255, np.asfortranarray(F)]
)
def test_array_codings(tmp_path, array):
    path = tmp_path / "f.npy.gz"
    path.write_bytes(gzip.compress(npy_bytes(array)))
    np.testing.assert_array_equal(read_patterns(path, layout="grid").values, [F])
    assert read_patterns(path, layout="rows").values.shape == (6, 1, 5)
    with pytest.raises(InputError, match="two ways"):
        read_patterns(path)


def test_archives(tmp_path):
    path = tmp_path / "set.npz"
    np.savez(path, X=[F, -F], y=[3.0, 4.0])
    assert read_patterns(path).labels == ("3", "4")
    for arrays, message in (
        ({"a": [F], "b": [F]}, "several arrays"),
        ({"images": [F], "labels": [1, 2]}, "2 entries for 1 patterns"),
        ({"images": np.array([{}])}, "is a pickle"),
    ):
        np.savez(path, **arrays)
        with pytest.raises(InputError, match=message):
            read_patterns(path)


def test_idx_takes_labels_from_beside_it(tmp_path):
    images, labels = tmp_path / "my-images-idx3-ubyte", tmp_path / "my-labels-idx1-ubyte.gz"
    images.write_bytes(idx_bytes(np.array([F > 0, F < 0]) * 255))
    labels.write_bytes(gzip.compress(idx_bytes(np.array([7, 2]))))
    patterns = read_many([labels, images])
    assert (patterns.values.tolist(), patterns.labels) == ([F.tolist(), (-F).tolist()], ("7", "2"))
    labels.write_bytes(idx_bytes(np.array([7])))
    with pytest.raises(InputError, match="1 labels for the 2 images"):
        read_patterns(images)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gone.png", None, "cannot be read: (No such file|.*not found)"),
        ("a.docx", b"words", "this ending"),
        ("a.png", b"", "empty"),
        ("a.png", b"1,0,1", "not a picture"),
        ("a.csv", picture_bytes(F > 0), "it is a picture"),
        ("a.npz", b"1,0,1", "not an NPZ file"),
        ("a.xbm", b"1,0,1", "not an X bitmap"),
        ("a-ubyte", idx_bytes(np.zeros((3, 2, 2)))[:-5], "item 2 of 3: the file is cut short"),
        ("zip.test", b"3 -1 1\n", "line 1, column 1: 3 is outside"),
        ("a.csv.gz", gzip.compress(b"1,0,1\n")[:-6], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_named(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_patterns(tmp_path / name)


def _oversized_files():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "|u1", "fortran_order": False, "shape": (100_001, 28, 28)}
    )
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("images.npy", header.getvalue())
    yield "a.npy", header.getvalue()
    yield "a.npz", archive.getvalue()
    yield "a-ubyte.gz", gzip.compress(struct.pack(">4I", 0x803, 100_000, 128, 128))
    yield "a.xbm", b"#define a_width 99999\n#define a_height 99999\nstatic char a_bits[] = {0};"
    for side in (9_000, 10_000, 60_000):
        png = bytearray(picture_bytes(F > 0))
        png[16:24] = struct.pack(">2I", side, side)
        png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
        yield f"{side}.png", bytes(png)


@pytest.mark.parametrize(
    ("name", "content"), [pytest.param(*file, id=file[0]) for file in _oversized_files()]
)
def test_declared_sizes_are_refused_before_allocating(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="past the limit"):
            read_patterns(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()


def test_gzip_is_measured_before_it_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 2**20)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"1,0\n" * 2**19))
    with pytest.raises(InputError, match="past the limit of 1 MiB"):
        read_patterns(tmp_path / "a.csv.gz")
