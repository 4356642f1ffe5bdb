"""Writes chart grids and films to files, the same bytes each time."""

import io
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from bamstudio.charts.data import ChartGrid, Film
from bamstudio.core.errors import InputError
from bamstudio.core.work import Progress
from bamstudio.project.export import ExportSettings
from bamstudio.render.draw import WIDTHS, draw
from bamstudio.render.gif_colours import indexed

FRAMES_A_SECOND = 12.5  # 80 ms, which a GIF's hundredths of a second can hold
_LAST_FRAME_SECONDS = 1.2
_FILM_PIXELS = {"column": 640, "page": 960, "slide": 1280}
_VECTOR_DPI = 400  # for the pictures inside a PDF or an SVG
_RC: Any = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "bamstudio"}
_NOT_IN_XML = bytes(code for code in range(32) if chr(code) not in "\t\n\r")
_drawing = threading.RLock()  # matplotlib's settings and caches belong to the whole process


def still_bytes(chart_grid: ChartGrid, style: ExportSettings, settings: str = "") -> bytes:
    """A PDF, SVG or PNG that carries `settings` in its metadata."""
    metadata: Any = {
        "pdf": {"Subject": settings, "Creator": "BAM Studio", "CreationDate": None},
        "svg": {"Description": settings, "Creator": "BAM Studio", "Date": None},
        "png": {"Description": settings, "Software": "BAM Studio"},
    }[style.format]
    buffer = io.BytesIO()
    with _drawing, matplotlib.rc_context(_RC):
        dpi = style.dpi if style.format == "png" else _VECTOR_DPI
        draw(chart_grid, style).savefig(buffer, format=style.format, dpi=dpi, metadata=metadata)
    if style.format == "svg":
        return buffer.getvalue().translate(None, _NOT_IN_XML)
    return buffer.getvalue()


def kept_frames(count: int, seconds: float) -> list[int]:
    """Frames spread evenly from the first to the last, no more than the length has room for."""
    kept = min(count, max(2, round(seconds * FRAMES_A_SECOND)))
    return np.linspace(0, count - 1, kept).round().astype(int).tolist()


def _pictures(
    film: Film, style: ExportSettings, frames: list[int], progress: Progress
) -> Iterator[Image.Image]:
    dpi = _FILM_PIXELS[style.size] / WIDTHS[style.size]
    with _drawing:
        tallest = max(
            draw(film.chart_grid(f), style).get_figheight() for f in (frames[0], frames[-1])
        )
    size = _FILM_PIXELS[style.size], 2 * round(tallest * dpi / 2)  # MP4 needs even sizes
    for index, frame in enumerate(frames):
        progress(index / len(frames))
        with _drawing:
            figure = draw(film.chart_grid(frame), style, (size[1] + 0.01) / dpi)
            picture = _picture(figure, dpi)
        yield picture.resize(size)


def _picture(figure: Figure, dpi: float) -> Image.Image:
    figure.set_dpi(dpi)
    canvas: Any = figure.canvas
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def write_gif(
    film: Film, style: ExportSettings, settings: str, path: Path, progress: Progress
) -> None:
    frames = kept_frames(film.frames, style.seconds)
    pictures = []
    for picture in indexed(_pictures(film, style, frames, lambda done, *_: progress(0.9 * done))):
        pictures.append(picture)
        progress(0.9 + 0.1 * len(pictures) / len(frames))
    delays = [10 * round(100 * style.seconds / len(pictures))] * len(pictures)
    delays[-1] += round(1000 * _LAST_FRAME_SECONDS)
    options: Any = {"duration": delays, "loop": 0, "comment": settings}
    pictures[0].save(path, "GIF", save_all=True, append_images=pictures[1:], **options)


def write_mp4(
    film: Film, style: ExportSettings, settings: str, path: Path, progress: Progress
) -> None:
    try:
        import imageio_ffmpeg
    except ImportError:
        raise InputError(
            'MP4 needs the video extra: run pip install ".[video]" in the checkout, or choose GIF'
        ) from None
    frames = kept_frames(film.frames, style.seconds)
    options = ["-metadata", f"comment={settings}", "-fflags", "+bitexact", "-threads", "1"]
    writer = None
    try:
        for picture in _pictures(film, style, frames, progress):
            if writer is None:
                writer = imageio_ffmpeg.write_frames(
                    path,
                    picture.size,
                    fps=len(frames) / style.seconds,
                    quality=8,
                    macro_block_size=2,
                    output_params=[*options, "-r", "25"],
                )
                writer.send(None)
            writer.send(picture.tobytes())
    finally:
        if writer is not None:
            writer.close()
