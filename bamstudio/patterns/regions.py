"""Measures of the tones and regions of a picture, from which `paper` judges it."""

import numpy as np
import scipy  # which loads its subpackages on first use, so that reading a table need not wait
from PIL import Image

from bamstudio.core.arrays import Array

LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32)
SMALLEST_DRAWING = 10  # smaller letters touch their edges, and show too little paper to measure
AROUND = np.ones((3, 3), bool)


def grey(picture: Array) -> Array:
    return picture[..., 0] if picture.shape[2] == 1 else picture @ LUMINANCE


def distinct_greys(picture: Array, flat: Array) -> Array:
    """Return a picture's brightness, moved just enough to part the colours of `flat` pixels."""
    found, counts = np.unique((32 * flat).round() / 32, axis=0, return_counts=True)
    found = found[np.argsort(-counts)]
    is_copy = np.tril(abs(found[:, None] - found).max(axis=2) < 0.25, -1).any(axis=1)
    # Of two colours that are equally bright, the warmer one looks lighter.
    colours = np.array(sorted(found[~is_copy], key=lambda it: it @ LUMINANCE + 0.15 * it[0]))
    gaps = np.arange(len(colours)) * min(0.17, 1 / len(colours))
    greys = scipy.optimize.isotonic_regression(colours @ LUMINANCE - gaps).x.clip(0, 1 - gaps[-1])
    tones = grey(picture)
    for colour, shift in zip(colours, greys + gaps - colours @ LUMINANCE, strict=True):
        if abs(shift) > 0.01:
            likeness = 2 - 8 * abs(picture - colour.astype(np.float32)).max(axis=2)
            tones = tones + np.float32(shift) * likeness.clip(0, 1)
    return tones.clip(0, 1)


def has_two_tones(values: Array) -> bool:
    return bool(((values == values.min()) | (values == values.max())).all())


def is_small_drawing(tones: Array) -> bool:
    """Return whether a picture is one long mark, on black, on white or within a plain ground."""
    if len(tones) < SMALLEST_DRAWING and np.percentile(tones, 30) == tones.min() < 0.2:
        return True  # on any dark ground, and however dim, as with levels up to 16
    ground = max((0, 1), key=lambda it: (abs(tones - it) < 0.04).sum())
    is_pure = (abs(tones - ground) < 0.04).mean() > 0.3 and np.ptp(tones) > 0.45
    steps = abs(tones - (ground if is_pure else np.median(rim_of(tones))))
    is_framed = (rim_of(steps) < 0.15 * steps.max()).mean() > 0.95 and steps.max() > 0.25
    pieces, count = scipy.ndimage.label(steps > 0.35 * steps.max(), AROUND)
    return bool((is_pure or is_framed) and count <= 3 and (pieces > 0).any(axis=1).mean() > 0.4)


def is_panes(region: Array) -> bool:
    """Return whether a region is rectangles in a frame that is no thicker than they are."""
    region = scipy.ndimage.grey_closing(region, min(region.shape) // 25 + 1)  # over ruled lines
    panes = [region[it] for it in scipy.ndimage.find_objects(scipy.ndimage.label(region)[0])]
    (box,) = scipy.ndimage.find_objects(1 * region)
    frame = [max(it.start, side - it.stop) for it, side in zip(box, region.shape, strict=True)]
    is_close = (frame < 1.25 * np.min([it.shape for it in panes], axis=0)).all()
    is_full = region[box].mean() > 0.6 and region.sum() > 0.88 * sum(it.size for it in panes)
    return bool(is_close and is_full)


def has_cut_corners(region: Array) -> bool:
    """Return whether a region has a small piece in each corner, as a rounded square leaves."""
    pieces, _ = scipy.ndimage.label(region)
    corners = {pieces[row, column] for row in (0, -1) for column in (0, -1)} - {0}
    if len(corners) < 4 or len(set(rim_of(pieces)) - {0}) > 4:
        return False
    boxes = scipy.ndimage.find_objects(pieces)
    shares = [(pieces[boxes[it - 1]] == it).mean() for it in corners]
    return max(shares) < 0.5 and np.ptp(shares) < 0.15


def has_outline(steps: Array) -> bool:
    """Return whether shapes have a border of a second flat colour, given steps from the ground."""
    inset = inset_of(abs(steps).max(axis=2) > 0.25)
    if inset.max() < 6:
        return False
    parts = steps[(inset > 1.5) & (inset < 2.5)], steps[inset > 0.75 * inset.max()]
    border, fill = colours = [np.median(it, axis=0) for it in parts]
    are_flat = (
        (abs(it - own).max(axis=1) < 0.15).mean() > 0.8
        for it, own in zip(parts, colours, strict=True)
    )
    blend = fill * np.clip(border @ fill / (fill @ fill + 1e-6), 0, 1)  # as at a blurred edge
    return bool(abs(border - blend).max() > 0.3 and all(are_flat))


def is_marked_sheet(region: Array) -> bool:
    """Return whether a region is a convex sheet with a letter in it."""
    whole = scipy.ndimage.binary_fill_holes(region)
    (box,) = scipy.ndimage.find_objects(1 * region)
    if region[box].size > 0.45 * region.size and rim_of(region[box]).mean() > 0.88:
        whole[box] = True  # the letter may touch the frame
    holes, count = scipy.ndimage.label(whole & ~region)
    if not count or _compactness(whole) < 0.93:
        return False
    hole = holes == np.bincount(holes.ravel())[1:].argmax() + 1
    return bool(20 < hole.sum() < 1.5 * region.sum() and _compactness(hole) < 0.85)


def _compactness(region: Array) -> float:
    """Return 1 for an ellipse, 0.95 for a parallelogram, and less for a shape with arms."""
    scatter = np.cov(np.nonzero(region), bias=True) + np.eye(2) / 12
    return float(region.sum() / (4 * np.pi * np.sqrt(np.linalg.det(scatter))))


def is_framed_cells(region: Array) -> bool:
    """Return whether a region is what a frame encloses in an enlarged grid of up to 7×7 cells."""
    (box,) = scipy.ndimage.find_objects(1 * region)
    shape = tuple(
        round(side / max(it.start, 1)) for it, side in zip(box, region.shape, strict=True)
    )
    if min(shape) < 4 or max(shape) > 7:
        return False
    cells = resized(1.0 * region[..., None], shape)[..., 0]
    is_whole = max(shape) < 7 or rim_of(cells, 1).min() > 0.5  # or else it may be a light letter
    return bool(is_whole and np.minimum(cells, 1 - cells).max() < 0.3 < cells.max())


def parts_its_ground(region: Array) -> bool:
    """Return whether a region is one piece of full height that parts the rest, as a letter does."""
    counts = [scipy.ndimage.label(it, AROUND)[1] for it in (region, ~region)]
    return bool(counts[0] == 1 < counts[1] and region[0].any() and region[-1].any())


def is_noise(region: Array) -> bool:
    """Return whether neighbouring cells differ about as often as they would by chance."""
    changes = np.diff(region, axis=0).mean() + np.diff(region, axis=1).mean()
    return bool(changes > 3 * region.var())


def is_stark(tones: Array) -> bool:
    """Return whether the dark and the light each lie near their end of the range, as in print."""
    swing = (2 * tones - tones.min() - tones.max()) / max(np.ptp(tones), 0.3)
    return all(it.any() and np.median(abs(swing[it])) > 0.55 for it in (swing < 0, swing > 0))


def are_light_letters(pictures: list[Array]) -> bool:
    """Return whether pictures are light letters or words, each trimmed to its own size."""
    leads = []
    for tones in (it for it in pictures if min(it.shape) >= 7 and np.ptp(it) > 0.3):
        light = tones > (tones.min() + tones.max()) / 2
        if (light := light[scipy.ndimage.find_objects(1 * light)[0]]).mean() < 0.95:  # or a bar
            ink, ground = (scipy.ndimage.distance_transform_edt(it).max() for it in (light, ~light))
            marks, gaps = (scipy.ndimage.label(it, AROUND)[1] for it in (light, ~light))
            # Ink is narrower than its ground, is in fewer pieces, and has less of the rim.
            lead = np.log(ground / ink * (gaps / marks) ** 0.5) + (marks == 1) / 2
            is_line = (
                marks < 3 * max(light.shape) / min(light.shape) and 2 * light.size > tones.size
            )
            leads.append(np.clip(lead + 1 - 2 * rim_of(light).mean(), -2, 2) if is_line else -1)
    return len(leads) > 1 and bool(np.mean(leads) > 0.45)


def are_graded(inks: list[Array]) -> bool:
    """Return whether solid marks on bare paper come in three or more greys, one of them dark."""
    solid = (
        it for it in inks if (it < 0.015).mean() > 0.3 and (it > 0.98 * it.max()).mean() > 0.02
    )
    peaks = np.sort([it.max() for it in solid])
    return bool((np.diff(peaks) > 0.05).sum() > 1 and peaks[-1] > 0.6)


def hides_details(marks: Array, depth: Array) -> bool:
    """Return whether solid marks cover darker strokes, as a highlighted band may cover its text."""
    width = max(depth.shape) // 20 + 3
    is_solid = scipy.ndimage.minimum_filter(marks, width // 2) > 0.7
    is_stroke = scipy.ndimage.white_tophat(depth, width) > 0.4
    is_wide = scipy.ndimage.grey_opening(marks, width + 2) > 0.7
    return bool((is_solid & is_wide & is_stroke).sum() > max(depth.shape) / 2)


def is_blank(tones: Array) -> bool:
    """Return whether tones from −1 (black) to 1 show only light paper, its grain and its shade."""
    if min(tones.shape) < 100 or np.median(tones[::8, ::8]) < 0.1 or has_two_tones(tones):
        return False
    small = resized(tones[..., None], (96, 96))
    grain = (rough := abs(tones - resized(small, tones.shape)[..., 0])).mean()
    # Lighting may have an edge or a bright middle, but no dark patch and no narrow bright one.
    small = np.pad(scipy.ndimage.gaussian_filter(small[..., 0], 0.8), 48, "edge")
    relief = scipy.ndimage.grey_closing(small, 91) - scipy.ndimage.grey_opening(small, 15)
    is_even = relief.max() < 0.016 + 1.5 * grain and 0.003 < grain < 0.06
    return bool(is_even and np.percentile(rough, 99.99) < 6 * grain + 0.04)


def is_dithered(tones: Array) -> bool:
    """Return whether a picture of two tones shows greys as scattered dots."""
    return has_two_tones(tones) and scipy.ndimage.label(tones > tones.min())[1] > 2 * max(
        tones.shape
    )


def best_slope(picture: Array, mask: Array) -> Array:
    """Return the evenly sloping picture that best fits the masked pixels."""
    places = np.dstack([*np.indices(mask.shape), np.ones(mask.shape)])
    return places @ np.linalg.lstsq(places[mask], picture[mask])[0]


def spread(tones: Array, share: float) -> float:
    """Return the narrowest range that holds a share of the tones."""
    ordered, count = np.sort(tones, None), int(share * tones.size)
    return float((ordered[count:] - ordered[: tones.size - count]).min())


def has_many_tones(tones: Array, region: Array) -> bool:
    """Return whether no one tone fills a third of a region, even allowing for noise."""
    smooth = scipy.ndimage.median_filter(tones, 3)[region]
    is_blocky = (scipy.ndimage.morphological_gradient(tones, 3)[region] == 0).mean() > 0.5
    noise = np.median(abs(tones[region] - smooth))
    return bool(spread(smooth, 1 / 3) > max(0.01, noise) and not is_blocky)


def are_strokes(depth: Array, most: float = 0.6) -> bool:
    """Return whether the marks are mostly long and thin, and cover at most a share of the paper."""
    depth = scipy.ndimage.gaussian_filter(depth, 0.7)
    low, high = np.percentile(depth, [20, 99.9])
    is_mark = depth > low + 0.45 * (high - low)
    pieces, count = scipy.ndimage.label(is_mark, AROUND)
    areas, radii = np.bincount(pieces.ravel())[1:], np.zeros(count + 1)
    np.maximum.at(radii, pieces, inset_of(is_mark))
    is_thin = areas > 8 * radii[1:].clip(1.3) ** 2
    return bool(0.7 * areas.sum() < areas[is_thin].sum() < most * depth.size)


def is_blurred(depth: Array, inset: Array) -> bool:
    """Return whether marks deepen steadily from their outline, as blurred ones do."""
    likeness = np.corrcoef(inset[inset > 0], depth[inset > 0])[0, 1]
    return bool(likeness > (0.5 if are_strokes(depth) else 0.8))


def filled_from(picture: Array, known: Array) -> Array:
    """Return the picture with each pixel outside a mask copied from the nearest one inside."""
    if known.all():
        return picture
    return picture[tuple(scipy.ndimage.distance_transform_edt(~known, None, False, True))]


def resized(picture: Array, shape: tuple[int, ...]) -> Array:
    if picture.shape[:2] == shape:
        return picture
    how = Image.Resampling.BOX if shape[0] < len(picture) else Image.Resampling.BILINEAR
    bands = (Image.fromarray(it.astype(np.float32)) for it in np.moveaxis(picture, 2, 0))
    return np.dstack([np.asarray(it.resize((shape[1], shape[0]), how)) for it in bands])


def rim_of(values: Array, inset: int = 0) -> Array:
    values = values[inset : len(values) - inset, inset : values.shape[1] - inset]
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def outline_of(region: Array) -> Array:
    return region & ~scipy.ndimage.binary_erosion(region)


def inset_of(region: Array) -> Array:
    """Return how far each pixel lies inside a region."""
    return scipy.ndimage.distance_transform_edt(np.pad(region, 1))[1:-1, 1:-1]
