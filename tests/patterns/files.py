"""Small pattern files, made without the package's own writers."""

import io
import struct

import numpy as np
from PIL import Image

F_ROWS = ["####.", "#....", "###..", "#....", "#....", "#...."]
F = np.array([[1 if cell == "#" else -1 for cell in row] for row in F_ROWS], np.float32)


def picture_bytes(pixels, kind="PNG", **options):
    stream = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(stream, kind, **options)
    return stream.getvalue()


def idx_bytes(array):
    header = struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape)
    return header + array.astype(np.uint8).tobytes()


def npy_bytes(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def drawing(grid, ink="#", paper=".", between=""):
    return [between.join({1: ink, -1: paper}[cell] for cell in row) for row in grid]
