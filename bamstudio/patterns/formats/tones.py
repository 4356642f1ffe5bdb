"""Turning a picture's pixels into ink or colour, and telling a photograph from a drawing."""

import numpy as np
from PIL import Image, ImageOps

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.source import Kind, Source

Span = tuple[float, float]  # the levels of black and of white
SMALLEST_DRAWING = 10  # smaller letters touch their edges, and show too little paper to judge
SMALLEST_SCAN = 24
_PHOTOMETRIC, _SAMPLE_FORMAT = 262, 339  # TIFF's tags


def is_deep(image: Image.Image) -> bool:
    """Whether a picture has more than 8 bits, to which converting would clip it."""
    return image.mode.startswith(("I", "F"))


def levels(image: Image.Image) -> Array:
    numbers = np.nan_to_num(np.asarray(image))
    is_unsigned = image.format == "TIFF" and image.getexif().get(_SAMPLE_FORMAT, 1) == 1
    return numbers.view(np.uint32) if image.mode == "I" and is_unsigned else numbers


def pixels(image: Image.Image, span: Span, is_grey: bool) -> tuple[Array, Array | None]:
    """An upright picture's grey or colours, with white as +1, and its opacity if any is clear."""
    if is_deep(image):
        black, white = span[::-1] if image.getexif().get(_PHOTOMETRIC) == 0 else span
        grey = ((levels(image).astype(np.float32) - black) / ((white - black) / 2) - 1).clip(-1, 1)
        flat = Image.fromarray(grey)
        flat.info = image.info if image.format != "TIFF" else {}  # a TIFF is turned as it loads
        grey = np.asarray(ImageOps.exif_transpose(flat))
        return grey if is_grey else grey[..., None].repeat(3, 2), None
    image, cover = ImageOps.exif_transpose(image), None
    if image.has_transparency_data or image.mode == "LAB":
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    if image.mode == "RGBA" and (alpha := np.asarray(image.getchannel("A"))).min() < 255:
        cover = alpha.astype(np.float32) / 255
    return np.asarray(image.convert("L" if is_grey else "RGB"), np.float32) / 127.5 - 1, cover


def colours(image: Image.Image, span: Span) -> Array:
    """Red, green and blue as level/127.5 − 1, over a white ground."""
    values, cover = pixels(image, span, False)
    return values if cover is None else 1 - (1 - values) * cover[..., None]


def ink(image: Image.Image, source: Source) -> Array:
    """A frame's ink, by the choice that holds for its whole import."""
    choice, scale = source.options.ink, source.scale
    grey, cover = pixels(image, scale.span, True)
    # PBM, like XBM, defines its black cells as the set ones.
    is_bitmap = image.format == "PPM" and image.mode == "1"
    is_light = choice == "light" or (choice == "auto" and scale.is_light and not is_bitmap)
    values = grey if is_light else -grey
    if cover is not None:
        is_shape = choice == "alpha" or (choice == "auto" and _is_one_tone(grey, cover))
        values = cover * (2 if is_shape else values + 1) - 1
    elif choice == "alpha":
        raise source.error("it has no transparency, so choose another ink than alpha")
    if scale.is_two_tone and has_two_tones(values) and np.ptp(values):
        return np.where(values == values.max(), np.float32(1), np.float32(-1))
    # Light on black, as from a microscope, has no paper to be measured against.
    is_measured = is_light and (is_deep(image) or (np.median(values) < -0.8 and values.max() > 0))
    is_drawing = scale.kind == "marks" and min(values.shape) >= SMALLEST_DRAWING
    return _against_paper(values) if is_drawing and not is_measured else values


def _is_one_tone(grey: Array, cover: Array) -> bool:
    return not cover.any() or bool(np.ptp(grey[cover > cover.max() / 2]) < 0.25)


def has_two_tones(values: Array) -> bool:
    return bool(((values == values.min()) | (values == values.max())).all())


def _edge(values: Array) -> Array:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _cover(values: Array) -> tuple[Array, Array]:
    """The share of its paper's light that each pixel lacks, and that paper's light in small."""
    from scipy.ndimage import grey_closing

    light = (1 - values) / 2
    small = np.asarray(Image.fromarray(light).reduce(-(-max(light.shape) // 256)))
    reach = max(small.shape) // 5
    margin = 1 if small.shape == light.shape else reach  # in a photograph, the desk goes on
    paper = grey_closing(np.pad(small, margin, "edge"), reach)[margin:-margin, margin:-margin]
    # A shadow reaches in from an edge. What has lighter paper on all four sides is ink.
    turns = [np.rot90(np.maximum.accumulate(np.rot90(paper, turn)), -turn) for turn in range(4)]
    paper = np.min(turns, axis=0).clip(0.3 * paper.max() + 1e-6)
    whole = Image.fromarray(paper).resize(light.shape[::-1], Image.Resampling.BILINEAR)
    return 1 - light / np.asarray(whole), paper


def _against_paper(values: Array) -> Array:
    """A scan or a faint drawing, with its paper as −1 and its pen as +1. Others are unchanged."""
    step = -(-max(values.shape) // 256)
    is_clean = np.median(values[::step, ::step]) < -0.97 or max(values.shape) < SMALLEST_SCAN
    if (is_clean and values.max() > 0.2) or not np.ptp(values):
        return values
    cover, _ = _cover(values)
    lower, middle = np.percentile(cover[::step, ::step], [15, 50])
    if middle > 0.25:  # most of it is not paper
        return values
    grain, rank = middle + 3 * (middle - lower), max(values.shape) // 4
    darkest = np.partition(cover, -rank, None)[-rank]  # a few specks of dust do not count
    if darkest < grain + max(0.02, 2 * (middle - lower)):
        return values if values.max() > 0 else np.full_like(values, -1)
    pen = np.percentile(cover[cover > (darkest + grain) / 2], 50)
    grain = max(grain, 0.15 * pen)
    return ((cover - grain) / (pen - grain)).clip(0, 1).astype(np.float32) * 2 - 1


def ink_vote(image: Image.Image, span: Span) -> int:
    """+1 for light marks on a dark ground, −1 for dark marks on a light one, and 0 if unclear."""
    grey, cover = pixels(image, span, True)
    is_clear = cover is not None and (cover.mean() < 0.75 or _is_one_tone(grey, cover))
    if is_clear or not np.ptp(grey) or min(grey.shape) < SMALLEST_DRAWING:
        return 0
    grey = grey[:: -(-len(grey) // 512)]
    if (_edge(grey) < -0.6).mean() > 0.85 and (grey < -0.6).mean() > 0.5:
        return 1
    ground = np.median(_edge(grey))
    lighter, darker = (grey > ground + 0.4).mean(), (grey < ground - 0.4).mean()
    is_chalk = ground < 0 and 4 * darker < lighter < 0.3 and min(image.size) >= SMALLEST_SCAN
    return 1 if is_chalk and kind_of(colours(image, span)) == "marks" else -1


def kind_of(values: Array) -> Kind:
    """Whether a picture in colour shows marks on a plain ground, or is a photograph."""
    if min(values.shape[:2]) < SMALLEST_SCAN:
        return "marks"
    down, across = (((np.arange(64) + 0.5) * it / 64).astype(int) for it in values.shape[:2])
    glimpse = values[down][:, across]
    points, edge = glimpse.reshape(-1, 3), _edge(glimpse)
    # Ink, its ground and all their blends lie along one line in the space of colours.
    _, wide, long = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(points.T))))
    on_edge, in_all = (abs(it - np.median(edge, 0)).max(1) < 0.08 for it in (edge, points))
    is_plain = wide < max(0.025, 0.1 * long) and in_all.mean() > 0.45 and on_edge.mean() > 0.6
    if is_plain or len(np.unique((points * 16).round(), axis=0)) <= 6 or _is_page(values):
        return "marks"
    return "colour" if (np.ptp(points, axis=1) > 0.06).mean() > 0.01 else "grey"


def _is_page(values: Array) -> bool:
    """Whether a picture is smooth paper, however it is lit, with darker marks on it."""
    from scipy.ndimage import grey_opening

    small = Image.fromarray(-values.mean(axis=2)).reduce(-(-max(values.shape) // 256))
    cover, paper = _cover(np.asarray(small))
    grain, darkest = np.median(cover), np.sort(cover, None)[-max(cover.shape) // 8]
    is_paper = cover < grain + 0.05
    is_pale = np.median(paper) > 0.3 + 0.3 * np.ptp(np.median(values[::8, ::8], axis=(0, 1)))
    if not is_pale or is_paper.mean() < 0.55 or grain > 0.08 or darkest < 2 * grain + 0.04:
        return False
    is_pen = abs(cover - np.median(cover[cover >= darkest / 2])) < 0.08
    highlights = paper - grey_opening(paper, max(paper.shape) // 5, mode="nearest") > 0.08
    return bool((is_paper | is_pen).mean() > 0.82 and highlights.mean() < 0.01)
