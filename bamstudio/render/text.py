"""Replaces the characters in text that cannot be drawn or written to a file."""

import re

# Lone surrogates cannot be encoded, and XML forbids the rest.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def writable(text: str) -> str:
    return _UNWRITABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def one_line(text: str) -> str:
    return writable(" ".join(text.replace("\t", " ").splitlines()))
