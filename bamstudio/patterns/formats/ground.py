"""Estimates the background of a drawing, allowing for shadows, dark borders and colour."""

import numpy as np
from PIL import Image, ImageChops

from bamstudio.core.arrays import Array

_SMALLEST_PAGE = 100  # in smaller pictures, what is dark along an edge is part of the pattern


def edge(values: Array) -> Array:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def thumbnail(image: Image.Image) -> Array:
    return np.asarray(image.reduce(-(-max(image.size) // 256)))


def thickness(region: Array) -> float:
    """Return the radius of the largest disc that fits in a region."""
    from scipy.ndimage import distance_transform_edt

    return float(distance_transform_edt(np.pad(region, 1)).max())


def box_coverage(region: Array) -> float:
    return float(region.sum() / max(1, region.any(axis=0).sum() * region.any(axis=1).sum()))


def _enclosed(light: Array) -> Array:
    """Return, for each pixel, the least of the maxima to its left, right, top and bottom."""
    turns = [np.rot90(np.maximum.accumulate(np.rot90(light, turn)), -turn) for turn in range(4)]
    return np.min(turns, axis=0)


def darkness(light: Array) -> tuple[Array, Array]:
    """Return how dark each pixel is relative to the paper, and a thumbnail of that paper."""
    from scipy.ndimage import grey_closing

    small = thumbnail(Image.fromarray(light))
    reach = max(small.shape) // 5
    margin = 1 if small.shape == light.shape else reach  # a photograph extends past its edge
    paper = grey_closing(np.pad(small, margin, "edge"), reach)[margin:-margin, margin:-margin]
    # A shadow reaches in from an edge. What has lighter paper on all four sides is ink.
    paper = _enclosed(paper).clip(0.3 * paper.max() + 1e-6)
    whole = Image.fromarray(paper).resize(light.shape[::-1], Image.Resampling.BILINEAR)
    return 1 - light / np.asarray(whole), paper


def without_border(image: Image.Image) -> Image.Image:
    """Return a picture of a page with any dark border filled in with the paper's colour."""
    from scipy import ndimage

    if min(image.size) < _SMALLEST_PAGE or image.has_transparency_data:
        return image
    light = thumbnail(image.convert("L")).astype(np.float32)
    dark = light < 0.4 * light.max()
    if max(np.rot90(dark, turn)[0].mean() for turn in range(4)) < 0.9 or dark.mean() > 0.85:
        return image
    marked = dark | (darkness(light)[0] > 0.1)
    pieces, _ = ndimage.label(marked)
    surround = np.isin(pieces, edge(pieces)[edge(dark)])
    page, marks = ~surround, marked & ~surround
    is_written = 0 < marks.sum() < 0.15 * page.sum() and thickness(~marked) > 4 * thickness(marks)
    is_oblong = box_coverage(page) > 0.7
    if not (is_written and is_oblong) or (surround & _enclosed(page)).sum() > marks.sum() / 2:
        return image
    unclean = ndimage.binary_dilation(marked, iterations=2)
    nearest = ndimage.distance_transform_edt(unclean, return_distances=False, return_indices=True)
    paper = Image.fromarray(thumbnail(image := image.convert("RGB"))[tuple(nearest)])
    mask = Image.fromarray(ndimage.binary_dilation(surround, iterations=2))
    return Image.composite(paper.resize(image.size), image, mask.resize(image.size))


def colour_contrast(image: Image.Image) -> Array | None:
    """Return each pixel's colour distance from a flat background in [−1, 1], or else None."""
    sample = np.asarray(image.resize((64, 64), Image.Resampling.NEAREST), np.int16)
    ground = np.median(edge(sample), axis=0).astype(int)
    is_ground, inner = abs(sample - ground).max(axis=2) < 4, plot_background(sample, ground)
    is_flat = is_ground.mean() > 0.5 or (inner is not None and edge(is_ground).mean() > 0.9)
    if not is_flat or np.ptp(thumbnail(image), axis=2).max() < 32:
        return None
    distance = _distance(image, ground)
    if distance.max() < 32:
        return None
    if inner is not None:
        distance = np.minimum(distance, _distance(image, inner))
    return distance / (max(distance.max(), 128) / 2) - 1


def plot_background(sample: Array, margin: Array) -> Array | None:
    """Return the background colour of a plotted array inside a margin, or None if not one."""
    from scipy.ndimage import binary_erosion

    panel = binary_erosion(abs(sample - margin).max(axis=2) >= 32, np.ones((5, 5)))
    colours, counts = np.unique(sample[panel], axis=0, return_counts=True)
    if box_coverage(panel) < 0.95 or np.ptp(colours, axis=0).max() < 128:
        return None
    # A bold letter may fill half its panel, but colour maps start at their bluer end.
    common = colours[counts * 2 >= counts.max()]
    return common[(common[:, 2] - common[:, 0]).argmax()]


def _distance(image: Image.Image, colour: Array) -> Array:
    bands = ImageChops.difference(image, Image.new("RGB", image.size, tuple(colour))).split()
    return np.asarray(np.maximum.reduce([np.asarray(band) for band in bands]), np.float32)
