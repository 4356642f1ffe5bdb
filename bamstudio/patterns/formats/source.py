"""The input (`Source`, `ReadOptions`) and the results (`Parsed`, `ReadSet`) of the file readers."""

import gzip
import io
import math
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal, Self, cast

from pydantic import model_validator

from bamstudio.core.arrays import Array
from bamstudio.core.errors import MAX_CELLS, MAX_UNITS, InputError, check_size, shape_text
from bamstudio.core.settings import Settings, setting
from bamstudio.core.work import chance_to_cancel
from bamstudio.patterns.sets import Origins, PatternSet, Scale

_SIZE_TIP = (
    "Pictures are resampled and flat rows are folded to fit. "
    "0 keeps the size, or the proportions if the other side is set."
)
MAX_BYTES = 2**29
_CHUNK = 2**20
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_NO_CHARACTER = re.compile(r"[\ud800-\udfff\ufffe\uffff]")
PICKLE = "it is a pickle, which could run code; load it yourself and save it as .npz with np.savez"
AS_PAIRS = "if they are pairs, read it with read_pairs"
_NOT_TEXT = {
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc|Rar!\x1a|\(\xb5/\xfd|.{257}ustar": "it is compressed; unpack it",
    rb"P7\s+[A-Z#]|P[Ff]\n\d+ \d+\n-?1|(/\*|!) XPM|# ImageMagick pixel": (
        "this format is not read; save it as PNG"
    ),
    rb"PK\x03\x04": "it is a zip archive; unzip it, or give a spreadsheet its own ending",
    rb"(RD[XAB][23]\n)?X\n\0\0\0": "R's own formats are not read; save it with write.csv",
    rb"Octave-1-[LB]": "Octave's binary format is not read; save it again with -v7",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "it is a picture; give it its own ending, such as .png",
    rb"\x89HDF": "HDF5 is not read; save it as .npz, or in Octave with -v7",
}
Choice = Mapping[str, int | str]  # some of the fields of ReadOptions
_THRESHOLD_TIP = "In black and white, a cell is on above this level. At −1, any ink is on."


class ReadOptions(Settings):
    """How to turn a file into patterns."""

    rows: int = setting(0, "Rows", _SIZE_TIP, low=0, high=MAX_UNITS, labels={0: "As found"})
    columns: int = setting(0, "Columns", _SIZE_TIP, low=0, high=MAX_UNITS, labels={0: "As found"})
    binarise: bool = setting(False, "Black and white", "Make every cell on or off, with no greys.")
    threshold: float = setting(0.0, "Threshold", _THRESHOLD_TIP, low=-1, high=1, slider=(-1, 1))
    ink: Literal["auto", "dark", "light", "alpha"] = setting(
        "auto",
        "Ink",
        "Which part of a picture is the pattern. For numbers and bitmaps, Light swaps on and off.",
        labels={"auto": "Automatic", "dark": "Dark", "light": "Light", "alpha": "Opaque (alpha)"},
    )
    layout: Literal["auto", "rows", "grid", "columns"] = setting(
        "auto",
        "Layout",
        "Whether each row or each column of a table is a pattern, or a block of rows draws one.",
        labels={
            "auto": "Automatic",
            "rows": "One pattern a row",
            "grid": "Rows form a grid",
            "columns": "One pattern a column",
        },
    )
    transpose: bool = setting(
        False, "Stored column by column", "Swap each picture's rows and columns, as MATLAB needs."
    )
    array: str = setting("", "Array or sheet", "Which one to read, where a file holds several.")
    maximum: float = setting(
        0.0, "Maximum", "The number that means full ink.", low=0, labels={0: "Automatic"}
    )
    real: bool = setting(
        False, "Real numbers", "Take the numbers as they are, with no scaling to ink and paper."
    )
    colour: bool = setting(False, "Colour", "Keep red, green and blue. White is +1.")
    crop: bool = setting(
        False, "Crop to fit", "Cut the edges off a picture of another shape, and do not stretch it."
    )

    @model_validator(mode="after")
    def _ink_is_grey(self) -> Self:
        if self.colour and self.ink != "auto":
            raise InputError("ink does not apply in colour, where white is always +1")
        return self

    @property
    def is_open(self) -> bool:
        """Return whether the layout and the size are both left to the reader."""
        return self.layout == "auto" and not (self.rows or self.columns)

    @property
    def units(self) -> int:
        """Return the number of units in the chosen size, or 0."""
        return max(self.rows, 1) * self.columns

    @property
    def stored_size(self) -> tuple[int, int]:
        """Return the chosen rows and columns, swapped if the file is transposed."""
        return (self.columns, self.rows) if self.transpose else (self.rows, self.columns)


class ReadError(InputError):
    """A file that was not read. Each of `choices` holds the options for one way to read it."""

    def __init__(self, message: str, choices: Sequence[Choice] = ()) -> None:
        super().__init__(message)
        self.choices = choices


@dataclass(frozen=True, eq=False)
class Parsed:
    """What a file holds: (count, units), or (count, rows, columns) with any colour axis last."""

    values: Array
    names: tuple[str, ...] | None = None
    labels: tuple[str, ...] | None = None
    # Only "numbers" need scaling. "exported" values were written by this program.
    coding: Literal["numbers", "ink", "picture", "exported"] = "numbers"
    is_light: bool = False  # +1 is white, as in a photograph
    is_bare: bool = False  # the file has no names or separators to show where patterns end
    # Another layout that the file could have. With "index", its first values may number the rows,
    # and with "keys" or "named keys", it is JSON whose outer keys may be rows or columns. With
    # "titled", its units have titles, so only its looks can show that it is a grid.
    other_layout: str = ""
    place: Callable[[int], str] | None = None  # where the value at a flat index is in the file
    titles: tuple[str, ...] = ()  # as in `Scale`
    symbols: str = ""  # likewise


@dataclass(frozen=True, eq=False)
class Source:
    """A file or pasted bytes, with the name that messages give it and the user's choices."""

    name: str
    content: Path | bytes
    options: ReadOptions
    reader: Callable[["Source"], Parsed]
    allow_unknown: bool = False
    side: int | None = None  # 0 to read only the x of a file of pairs, and 1 for the y
    is_paired: bool = False  # it is read as pairs, even once `side` has been taken out of it
    label: str | None = None  # the name of its sub-folder
    scale: Scale = field(default_factory=Scale)
    notes: list[str] = field(default_factory=list)  # what was taken out or changed

    def error(self, cause: str, place: str = "", choices: Sequence[Choice] = ()) -> ReadError:
        where = f"{self.name}, {place}" if place else self.name
        return ReadError(printable(f"{where}: {cause}"), choices)

    def either(self, cause: str, *ways: str | Choice, place: str = "") -> ReadError:
        """Return the error for a file that may be read in any of these layouts or sizes."""
        choices = [{"layout": it} if isinstance(it, str) else it for it in ways]
        advice = f"set the layout to {' or to '.join(it for it in ways if isinstance(it, str))}"
        advice = advice if ways[1:] else f"otherwise {advice}"
        sizes = (f"give {keywords(it)}, or else " for it in ways if not isinstance(it, str))
        return self.error(f"{cause}; {''.join(sizes)}{advice}", place, choices)

    def unclear(self, text: str, place: str) -> ReadError:
        """Return the error for a line that the readers of text cannot account for."""
        cause = f"{quoted(text)} is not a plain row of values, a header, a name or a comment"
        return self.error(f"{cause}; leave only those, or save the values as CSV", place)

    def or_pairs(self, cause: str, place: str) -> ReadError:
        """Return an error that suggests reading the file as pairs, unless that is being done."""
        return self.error(cause if self.is_paired else f"{cause}; {AS_PAIRS}", place)

    def note(self, text: str, place: str = "") -> None:
        self.notes.append(str(self.error(text, place)))

    def check_shape(self, shape: tuple[int, ...]) -> None:
        """Raise InputError if an array of this shape would be empty or too large."""
        if min(shape) < 1:
            raise self.error("it holds no patterns")
        self.check_limit(math.prod(shape), MAX_CELLS, f"cells, at {shape_text(shape)}")
        check_size(shape[0] if len(shape) > 2 else 1, 1, self.name)

    def check_limit(self, count: float, limit: int, what: str, place: str = "") -> None:
        if count > limit:
            raise self.error(f"it is past the limit of {limit:,} {what}", place)

    def check_bytes(self, size: int) -> None:
        self.check_limit(size / 2**20, MAX_BYTES >> 20, "MiB")

    @contextmanager
    def decoding(self, kind: str) -> Iterator[None]:
        """Turn any error from a decoding library into a ReadError that names the file."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            cause = f"this is not {kind} file, or it is damaged or cut short ({error!s:.80})"
            raise self.error(cause) from None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Yield the content as a binary stream, decompressed if it is gzipped."""
        chance_to_cancel()
        content = self.content
        try:
            with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as raw:
                if not (start := raw.read(2)):
                    raise self.error("it is empty")
                raw.seek(0)
                yield cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if start == b"\x1f\x8b" else raw
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self.error(f"the compressed data is damaged or cut short ({error})") from None
        except OSError as error:
            raise self.error(f"cannot be read: {error.strerror or error}") from None

    def read_bytes(self) -> bytes:
        """Return the whole content. Its size is counted first, as gzip's may be false."""
        with self.open() as stream:
            size = 0
            while chunk := stream.read(_CHUNK):
                self.check_bytes(size := size + len(chunk))
            stream.seek(0)
            return stream.read(size)

    def read_text(self) -> str:
        data = self.read_bytes()
        if re.match(rb"\x80[\2-\5]", data) or re.search(r"\.(pkl|pickle)(\.gz)?$", self.name):
            raise self.error(PICKLE)
        for start, cause in _NOT_TEXT.items():
            if re.match(start, data, re.DOTALL):
                raise self.error(cause)
        advice = "check its ending, or save it as UTF-8 (in a spreadsheet, “CSV UTF-8”)"
        advice += ", and raw bytes with np.save" * (b"\0" in data)
        try:
            return data.replace(b"\0", b"\xff").decode("utf-8-sig")  # UTF-16 holds zero bytes
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise self.error(f"this is not UTF-8 text; {advice}", f"line {line}") from None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ReadSet(PatternSet):
    """A set of patterns, with what was learned in reading it."""

    options: ReadOptions
    scale: Scale
    notes: tuple[str, ...]  # what was taken out, passed over or resized
    found_shape: tuple[int, ...]  # of a pattern in the first file: (units,) if it had no grid
    is_exported: bool  # this program wrote the first file
    file_count: int
    is_bare: bool  # as in `Parsed`, if the files are all alike
    other_layout: str  # likewise
    has_layout: bool  # the layout option applies, as some file is not a picture
    reread: Callable[[Scale], Array] | None = None  # reads the pictures again on another scale
    tops: Array | float = math.nan  # as in `Origins`

    @property
    def origins(self) -> Origins:
        is_chosen = self.options.ink != "auto" or self.options.colour or self.is_exported
        return Origins(self.scale, self.tops, is_chosen or self.is_real, self.reread)

    @property
    def is_real(self) -> bool:
        return self.options.real

    @property
    def is_flat(self) -> bool:
        return len(self.found_shape) == 1

    @property
    def has_colour(self) -> bool:
        """Return whether the files hold colour, even if it was not kept."""
        return len(self.found_shape) == 3 or self.scale.kind == "colour"


def keywords(choice: Choice) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in choice.items())


def printable(text: str) -> str:
    """Return the text on one line, with � in place of invalid Unicode."""
    return _NO_CHARACTER.sub("\ufffd", _CONTROL.sub(" ", text))


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text[:30]}…”" if len(text) > 30 else f"“{text}”"
