"""Text as patterns: a row of eight bits for each character, high bit first."""

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError

BITS = 8
UNREADABLE = "�"


def encode_text(text: str, length: int) -> Array:
    """Return the Latin-1 bits of `text`, padded with spaces, as ±1 of shape (length, 8)."""
    if len(text) > length:
        raise InputError(f"“{text}” has {len(text)} characters, but there is room for {length}")
    try:
        codes = np.frombuffer(text.ljust(length).encode("latin-1"), np.uint8)
    except UnicodeEncodeError as error:
        raise InputError(f"“{text[error.start]}” has no eight-bit code") from None
    return np.unpackbits(codes).reshape(length, BITS).astype(np.float32) * 2 - 1


def decode_text(bits: Array) -> str:
    """Return the text that the bits encode, with � for each unprintable character."""
    text = np.packbits(bits.ravel() > 0).tobytes().decode("latin-1")
    return "".join(letter if letter.isprintable() else UNREADABLE for letter in text).rstrip(" ")
