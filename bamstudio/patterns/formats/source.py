"""What a reader is given, and what it hands back."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.patterns.formats.options import ReadOptions

MAX_BYTES = 2**29
MAX_LINES = 2_000_000
MAX_LINE_LENGTH = 2**20
_CHUNK = 2**24
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_NO_CHARACTER = re.compile(r"[\ud800-\udfff\ufffe\uffff]")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Ambiguous(InputError):
    """A file that can be read in several ways. Each of `choices` holds the options for one."""

    def __init__(self, problem: object, choices: Sequence[dict[str, Any]] = ()) -> None:
        super().__init__(str(problem))
        self.choices = choices


@dataclass(frozen=True, eq=False)
class Found:
    """A file's patterns in [−1, 1]: (count, rows, columns), with a last axis of three for colour.

    A reader may leave them as (count, units), for `sizing` to fold.
    """

    values: Array
    names: tuple[str, ...] | None = None
    labels: tuple[str, ...] | None = None
    looks_light: bool | None = None  # for a picture whose ink was left to be judged
    is_flat: bool = False  # the file did not say which shape they have
    bare: tuple[int, ...] = ()  # files, rows, columns, if nothing in them said where patterns part
    sides: tuple[Array, Array] | None = None  # the x and the y columns of a table of pairs
    notes: tuple[str, ...] = ()  # what the user should be warned of


@dataclass(frozen=True)
class Source:
    """A file or pasted bytes, with the name that messages give it and the user's choices."""

    name: str
    content: Path | bytes
    options: ReadOptions
    allow_unknown: bool = False

    def error(self, cause: str, place: str = "") -> InputError:
        where = f"{self.name}, {place}" if place else self.name
        return InputError(legible(f"{where}: {cause}"))

    @contextmanager
    def decoding(self, kind: str) -> Iterator[None]:
        """Name the file in whatever a library raises over it, which is a dozen kinds of error."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            detail = " ".join(str(error).split())[:80]
            raise self.error(f"this is not {kind} file, or it is damaged ({detail})") from None

    def check_unzipped(self, archive: zipfile.ZipFile) -> None:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise self.error(f"its content is past the limit of {MAX_BYTES >> 20} MiB")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content as a stream, unzipped on the way if it is gzipped."""
        content = self.content
        try:
            with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as raw:
                start = raw.read(2)
                if not start:
                    raise self.error("it is empty")
                raw.seek(0)
                if start == b"\x1f\x8b":
                    with gzip.GzipFile(fileobj=raw) as unzipped:
                        yield cast(IO[bytes], unzipped)
                else:
                    yield raw
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self.error(f"the compressed data is damaged or cut short ({error})") from None
        except OSError as error:
            raise self.error(f"cannot be read: {error.strerror or error}") from None

    def read_bytes(self) -> bytes:
        """The whole content. It is measured first, since gzip does not state a size to trust."""
        with self.open() as stream:
            size = 0
            while chunk := stream.read(_CHUNK):
                size += len(chunk)
                if size > MAX_BYTES:
                    raise self.error(f"its content is past the limit of {MAX_BYTES >> 20} MiB")
            stream.seek(0)
            return stream.read(size)

    def read_text(self) -> str:
        data = self.read_bytes()
        advice = "check its ending, or save it as UTF-8 (in a spreadsheet, “CSV UTF-8”)"
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise self.error(f"this is not UTF-8 text; {advice}", f"line {line}") from None
        if "\0" in text:
            raise self.error(f"this is not UTF-8 text, as it holds zero bytes; {advice}")
        return text

    def read_lines(self) -> list[str]:
        """The lines of UTF-8 text, with their endings."""
        text = self.read_text()
        if max(text.count("\n"), text.count("\r")) > MAX_LINES:
            raise self.error(f"it is past the limit of {MAX_LINES:,} lines")
        lines = _LINE.findall(text)
        for number, content in enumerate(lines, 1):
            if len(content) > MAX_LINE_LENGTH:
                cause = f"it is past the limit of {MAX_LINE_LENGTH:,} characters"
                raise self.error(cause, f"line {number}")
        return lines


def legible(text: str) -> str:
    """Text on one line, with a mark in place of whatever is no character."""
    return _NO_CHARACTER.sub("\ufffd", _CONTROL.sub(" ", text))


def quoted(text: str) -> str:
    """A short, one-line quotation for a message."""
    text = " ".join(text.split())
    return f"“{text[:30]}…”" if len(text) > 30 else f"“{text}”"
