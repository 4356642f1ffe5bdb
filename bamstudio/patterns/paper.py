"""One model of a drawing: marks that differ from smooth paper, on a sheet that may have a surround.

Wherever the evidence for that is weak, a picture keeps its own tones, and its dark is the ink.
A picture is an array of rows × columns × bands, with one band or three, from 0 (black) to 1.
"""

from dataclasses import dataclass

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.memo import cached_property

LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32)
SMALLEST_DRAWING = 10  # smaller letters touch their edges, and show too little paper to measure
SMALLEST_SCAN = 24
_SMALLEST_PAGE = 100  # in smaller pictures, what is dark along an edge is part of the pattern
_SIDE = 160  # of the thumbnail on which the paper is estimated
_AROUND = np.ones((3, 3), bool)


@dataclass(frozen=True, eq=False)
class Page:
    """A picture, with what the model finds in it."""

    picture: Array

    @cached_property
    def _thumbnail(self) -> Array:
        step = -(-max(self.picture.shape[:2]) // _SIDE)
        return _resized(self.picture, tuple(-(-it // step) for it in self.picture.shape[:2]))

    @cached_property
    def sheet(self) -> Array:
        """A mask of the thumbnail, which leaves out the desk around a page."""
        small = self._thumbnail
        found = _page_on_desk(small) if min(self.picture.shape[:2]) >= _SMALLEST_PAGE else None
        return np.ones(small.shape[:2], bool) if found is None else found

    @cached_property
    def _small(self) -> Array:
        """The thumbnail, with the sheet's edge carried on over its surround."""
        return _filled(self._thumbnail, self.sheet)

    @cached_property
    def is_coloured(self) -> bool:
        return bool(np.ptp(self._small, axis=2).max() > 0.125)

    @cached_property
    def _has_white_margin(self) -> bool:
        return bool(np.percentile(_rim(grey(self._small)), 10) > 0.93)

    @cached_property
    def _block(self) -> Array:
        """The pixels of a plot, a photograph or a wide shape within a white margin, if any."""
        from scipy.ndimage import uniform_filter

        tint = 1 - self._small.min(axis=2)
        is_tinted = (tint > tint.max() / 3) & self._has_white_margin
        is_wide = uniform_filter(1.0 * is_tinted, min(tint.shape) // 3 + 1).max() > 0.8
        return self._small[is_tinted & is_wide]

    @cached_property
    def _flat_paper(self) -> Array | None:
        """The paper's colour, if it is the same all round."""
        colour: Array = np.median(_rim(self._small), axis=0)
        is_paper = abs(self._small - colour).max(axis=2) < 0.02
        return colour if _rim(is_paper).mean() > 0.9 and is_paper.mean() > 0.3 else None

    @cached_property
    def _contrast_mix(self) -> Array | None:
        """A mix of bands that tells flat colours apart, if they are about equally bright."""
        if not self.is_coloured:
            return None
        pixels = self._small[self._small.min(axis=2) < 0.85]
        steps = pixels - np.random.default_rng(0).permutation(pixels)
        steps = steps[abs(steps).max(axis=1) > 0.3]
        commonest = np.bincount((pixels * 15).round().astype(int) @ [256, 16, 1]).max(initial=0)
        flat, filled = (0.15, 0.2) if self._has_white_margin else (0.3, 0.8)
        is_flat = commonest > flat * len(pixels) and len(pixels) > filled * self.sheet.size
        if not (is_flat and len(steps)):
            return None
        mixes = np.r_[[LUMINANCE], (LUMINANCE + 2 * np.eye(3)) / 3].astype(np.float32)
        shown = abs(steps @ mixes.T) / abs(steps).max(axis=1)[:, None]
        return mixes[shown.mean(axis=0).argmax()] if (shown[:, 0] < 0.42).mean() > 0.15 else None

    @cached_property
    def _is_cut_close(self) -> bool:
        """Whether the picture is nearly all of two tones, as a bold letter with no margin is."""
        tones = grey(self._small)
        dark, light = np.percentile(tones, [8, 92])
        gap, darkest = light - dark, np.percentile(grey(self.picture), 0.05)
        ends = [(abs(tones - it) < 0.12 * gap).mean() for it in (dark, light)]
        is_shadow = darkest < dark - 0.35 * gap  # since there are darker marks in it
        return bool(gap > 0.15 and 1 - sum(ends) < min(0.2, 0.8 * min(ends)) and not is_shadow)

    @cached_property
    def _band(self) -> tuple[Array, float]:
        """The mix of bands in which the marks show best, and their skew in it, from −1 to 1.

        Thin marks lie far to one side of the mean around them, and a shadow's edge to both.
        """
        from scipy.ndimage import uniform_filter

        # Brightness is preferred, but a bright marker may show in only one band.
        mixes = np.c_[LUMINANCE, np.eye(3) / 1.5] if self._small.shape[2] == 3 else np.ones((1, 1))
        bands, reach = self._small @ mixes, max(self.sheet.shape) // 2 + 1
        cubes = (bands - uniform_filter(bands, (reach, reach, 1)))[self.sheet] ** 3
        best = abs(cubes.sum(axis=0)).argmax()
        skew = cubes[:, best].sum() / (abs(cubes[:, best]).sum() + 1e-12)
        return (mixes[:, [best]] / mixes[:, best].sum()).astype(np.float32), skew

    @cached_property
    def lightness(self) -> int:
        """How surely the marks are lighter than the paper: from −2 (surely darker) to 2."""
        from scipy.ndimage import label

        (mix, skew), side = self._band, min(self.picture.shape[:2])
        tones = grey(self._small @ mix)
        is_high, is_grey = tones > (tones.min() + tones.max()) / 2, not has_two_tones(tones)
        if side < 7 or not is_high.any() or _is_dithered(grey(self.picture)):
            return 0
        on_rim, share = _rim(is_high).mean(), is_high.mean()
        if on_rim > 0.97 or (on_rim < 0.03 and share < 0.6):
            is_sure = is_grey or (side >= SMALLEST_SCAN and abs(share - on_rim) < 0.3)
            return (1 if on_rim < 0.5 else -1) * (1 + is_sure)
        if side >= SMALLEST_SCAN and abs(skew) > 0.7 and not self._is_cut_close:
            return 2 if skew > 0 else -2
        # One light piece that parts the dark from top to bottom is not the paper of a dark letter.
        pieces, count = label(tones > tones.min() + 0.3 * np.ptp(tones), _AROUND)
        is_letter = (
            count == 1 < label(pieces == 0, _AROUND)[1] and pieces[0].any() and pieces[-1].any()
        )
        is_telling = (is_grey or side >= SMALLEST_DRAWING) and side < SMALLEST_SCAN
        if (is_letter and is_telling and on_rim < 0.5) or (on_rim < 0.15 and share < 0.3):
            return 1
        return -int(on_rim > 0.6) * (1 + is_grey)

    def _lit_paper(self, small: Array) -> Array:
        """Return a thumbnail of one band with its dark marks filled in, and its shadows kept."""
        from scipy.ndimage import grey_closing, minimum_filter

        reach = max(small.shape) // 5 + 1
        is_page = min(self.picture.shape[:2]) >= _SMALLEST_PAGE  # which extends past its edge
        margin = reach if is_page else 1
        padded = np.pad(small, [(margin,), (margin,), (0,)], "edge")
        paper = grey_closing(padded, (reach, reach, 1))[margin:-margin, margin:-margin]
        # A shadow reaches in from an edge. What has lighter paper on all four sides is ink.
        turns = [np.rot90(np.maximum.accumulate(np.rot90(paper, it)), -it) for it in range(4)]
        paper = np.min(turns, axis=0)
        return minimum_filter(paper, 3) if is_page else paper.clip(0.3 * paper.max())

    def _depth(self, picture: Array, is_light: bool) -> Array:
        """Return how far each pixel is from the paper, as a share of the way to black or white."""
        paper = self._flat_paper
        if paper is None or not (self.is_coloured or (self.lightness > 0) == is_light):
            picture, small = (it @ self._band[0] for it in (picture, self._small))
            picture, small = (1 - picture, 1 - small) if is_light else (picture, small)
            paper = _resized(self._lit_paper(small), picture.shape[:2])
            steps, room = paper - picture, grey(paper)
        else:
            steps = picture - paper if is_light else paper - picture
            room = grey((1 - paper if is_light else paper)[None, None])
        depth = grey(steps)
        if steps.shape[2] == 3:  # JPEG blurs colour, so it counts only where brightness fails
            widest = np.maximum.reduce(list(np.moveaxis(abs(steps), 2, 0)))
            strong = widest > max(widest.max() / 2, 0.12)
            if self._contrast_mix is not None and not self._has_white_margin:
                depth = widest.clip(0, 0.4)  # the middle of a stroke may be dim in a heat map
            elif (strong & (depth < 0.4 * widest)).sum() > strong.sum() / 4:
                depth = widest
        depth = depth / np.maximum(room, 0.3 * room.max() + 0.01)
        if not self.sheet.all():
            depth *= _resized(self.sheet[..., None], picture.shape[:2])[..., 0] > 0.5
        return depth

    @property
    def is_drawing(self) -> bool:
        return self._doubt < 1

    @cached_property
    def _doubt(self) -> float:
        """How much the picture looks like a photograph, rather than marks on paper."""
        from scipy import ndimage

        small, side = self._small, min(self.picture.shape[:2])
        if has_two_tones(grey(self.picture)) or self._contrast_mix is not None:
            return 0
        if side < SMALLEST_SCAN:
            return 0 if _is_small_drawing(grey(small)) else 1
        if len(block := self._block):  # which is drawn if it is much of one colour
            return 1.6 * float((abs(block - np.median(block, axis=0)).max(axis=1) > 0.05).mean())
        if self._is_cut_close:
            return 0
        depth = self._depth(small, self.lightness > 0)
        grain, pen = _grain_and_pen(depth, depth[self.sheet])
        if pen < grain + 0.02:
            return 1
        share = (depth - grain) / (pen - grain)
        faint = share > 0.2
        boxes = ndimage.find_objects(ndimage.label(faint, _AROUND)[0])
        length = max(it.stop - it.start for box in boxes for it in box) / max(depth.shape)
        is_still = ndimage.morphological_gradient(small, (3, 3, 1)).max(axis=2) < 0.004
        detail = ndimage.binary_erosion(faint & ~is_still, _AROUND, 2).sum() / faint.sum()
        if is_still[self.sheet].mean() > 0.5 and detail < 0.2 and _rim(faint).mean() < 0.2:
            return 0  # a program drew it on a flat ground
        wide = ndimage.binary_opening(faint, np.ones((2, 2)))  # which ruled lines are not
        core = ndimage.uniform_filter(share)[ndimage.binary_erosion(faint, _AROUND, 3)]
        edge = share[self.sheet & ~ndimage.binary_erosion(self.sheet)]
        # A pen presses unevenly, so the depth of lines counts for less than that of shapes.
        strictness = 1 if core.size or (edge > 0.5).any() else 0.3
        pale = (wide & (ndimage.maximum_filter(share, 5) < 0.75))[faint].mean()
        doubts = (  # each reaches 1 where it alone shows a photograph
            strictness * 6 * pale,
            strictness * (4 * (wide & (share < 0.7))[faint].mean() - 1),  # blurred marks
            15 * ((edge > 0.5) & (edge < 2)).mean(),  # marks that run off the sheet
            5 * grain / pen - 1.5,  # rough paper
            2 * core.std() if core.size > 0.1 * faint.sum() else 0,  # shading within a mark
            20 * ((0.3 if self.lightness > 0 else 0.12) - length),  # stars or specks
            0 if side >= _SMALLEST_PAGE else 12 * _unevenness(small, ~faint) / pen - 0.4,
        )
        return float(np.clip(doubts, 0, None).sum())

    def marks(self, is_light: bool, keeps_faint: bool = False) -> Array | None:
        """Return the marks from 0 (paper) to 1 (pen), or None if the picture's tones should stay.

        They stay in greys on pure white or black, in a photograph, and where no paper shows.
        """
        tones, small = (grey(it if is_light else 1 - it) for it in (self.picture, self._small))
        is_pure = (small < (0.1 if is_light else 0.015)).mean() > 0.3
        is_strong = not self.is_coloured and (keeps_faint or tones.max() > 0.6)
        is_clean = is_strong and (is_pure or max(tones.shape) < SMALLEST_SCAN) and self.sheet.all()
        mix, is_tiny = self._contrast_mix, min(tones.shape) < SMALLEST_DRAWING
        if mix is None and (is_clean or is_tiny or self._doubt > (1 if len(self._block) else 5)):
            return None
        is_full = (mix is not None or self._is_cut_close) and self._flat_paper is None
        if len(self._block) or (is_full and self.sheet.all()):
            # Too little paper shows to measure against, so the tones are only stretched.
            tones = tones if mix is None else (self.picture if is_light else 1 - self.picture) @ mix
            low, high = np.percentile(tones, [3, 99.9])
            return ((tones - low) / max(high - low, 0.1)).clip(0, 1).astype(np.float32)
        depth = self._depth(self.picture, is_light)
        grain, pen = _grain_and_pen(depth, depth)
        is_unclear = pen < 2.5 * grain or np.ptp(self._small, axis=(0, 1)).max() < 0.25
        if pen < 1.3 * grain + 0.02 or (is_unclear and not self.is_drawing):
            return None
        grain = max(grain, 0.15 * pen)
        return ((depth - grain) / (pen - grain)).clip(0, 1).astype(np.float32)


def grey(picture: Array) -> Array:
    return picture[..., 0] if picture.shape[2] == 1 else picture @ LUMINANCE


def has_two_tones(values: Array) -> bool:
    return bool(((values == values.min()) | (values == values.max())).all())


def _is_small_drawing(tones: Array) -> bool:
    """Return whether a picture is one long mark, on black, on white or within a plain ground."""
    from scipy.ndimage import label

    if len(tones) < SMALLEST_DRAWING and np.percentile(tones, 30) == tones.min() < 0.2:
        return True  # on any dark ground, and however dim, as with levels up to 16
    ground = max((0, 1), key=lambda it: (abs(tones - it) < 0.04).sum())
    is_pure = (abs(tones - ground) < 0.04).mean() > 0.3 and np.ptp(tones) > 0.45
    steps = abs(tones - (ground if is_pure else np.median(_rim(tones))))
    is_framed = (_rim(steps) < 0.15 * steps.max()).mean() > 0.95 and steps.max() > 0.25
    pieces, count = label(steps > 0.35 * steps.max(), _AROUND)
    return bool((is_pure or is_framed) and count <= 3 and (pieces > 0).any(axis=1).mean() > 0.4)


def _is_dithered(tones: Array) -> bool:
    """Return whether a picture of two tones shows greys as scattered dots."""
    from scipy.ndimage import label

    return has_two_tones(tones) and label(tones > tones.min())[1] > 2 * max(tones.shape)


def _unevenness(picture: Array, mask: Array) -> float:
    """Return how far the masked pixels lie from an even slope, as a root mean square."""
    places = np.c_[np.argwhere(mask), np.ones(mask.sum())]
    return float((picture[mask] - places @ np.linalg.lstsq(places, picture[mask])[0]).std())


def _grain_and_pen(depth: Array, sample: Array) -> tuple[float, float]:
    """Return the depth that the paper's grain reaches, and the usual depth of a stroke."""
    lower, middle = np.percentile(sample.ravel()[:: sample.size // 2**16 + 1], [15, 45])
    grain, few = max(middle + 3.5 * (middle - lower), 0), max(depth.shape) // 4
    deepest = np.partition(depth, -few, None)[-few]
    if deepest <= grain + 0.01:
        return grain, deepest
    strokes = _without_specks(depth, (grain + deepest) / 2)
    if (paler := np.partition(strokes, -few, None)[-few]) > grain + max(0.1, deepest / 6):
        depth, deepest = strokes, paler
    return grain, np.median(depth[depth > (grain + deepest) / 2])


def _without_specks(depth: Array, level: float) -> Array:
    """Return the depth with 0 wherever it passes `level`, if that is only specks or margin."""
    from scipy.ndimage import binary_dilation, find_objects, label

    boxes = find_objects(label(depth > level, _AROUND)[0])
    longest = max(it.stop - it.start for box in boxes for it in box)
    rest = depth * ~binary_dilation(depth > level, iterations=2)
    middle = depth[tuple(slice(side // 4, -side // 4) for side in depth.shape)]
    is_in_margin = middle.max() <= level and _rim(rest > level / 3).mean() < 0.01  # and unruled
    return rest if longest < max(depth.shape) / 7 or is_in_margin else depth


def _page_on_desk(small: Array) -> Array | None:
    """Return a mask of the four-sided page that lies within a smooth surround, if any."""
    from scipy import ndimage
    from scipy.spatial import ConvexHull

    relief = ndimage.morphological_gradient(small, (3, 3, 1)).max(axis=2)
    zones, _ = ndimage.label(relief < 0.03 + 1.5 * np.percentile(_rim(relief), 75))
    outside = np.isin(zones, _rim(zones)) & (zones > 0)
    pieces, _ = ndimage.label(ndimage.binary_opening(~outside, np.ones((13, 13))))
    sizes = np.bincount(pieces.ravel())[1:]
    if sizes.max(initial=0) < max(0.15 * pieces.size, 0.65 * (~outside).sum()):
        return None
    outline = ConvexHull(np.argwhere(pieces == sizes.argmax() + 1))
    normals, places = outline.equations[:, :2].T, np.moveaxis(np.indices(pieces.shape), 0, 2)
    inset = -(places @ normals + outline.equations[:, 2]).max(axis=2)
    sheet = inset > 3
    # The area of a parallelogram is 12 times the root of its covariance's determinant.
    roundness = (inset > 0).sum() / (12 * np.sqrt(np.linalg.det(np.cov(places[inset > 0].T))))
    is_marked = (relief[inset > 4] > 0.03 + 2 * np.median(relief)).sum() >= 20
    if not (0.95 < roundness < 1.012 and is_marked):
        return None
    darkest, lightest = np.percentile(small[sheet & (inset < 5)], [2, 98], axis=0)
    # The holes of a square letter have the surround's colour, and are as thick as its strokes.
    surround = _filled(small, inset < max(-1.5, inset.min() + 0.5))
    holes = sheet & (abs(small - surround).max(axis=2) < 0.05 + np.median(relief) / 2)
    is_paper = _thickness(sheet & ~holes) > 1.5 * _thickness(holes)
    is_plot = np.median(_rim(small)) > 0.96 and darkest.min() < 0.6  # dark within a white margin
    return sheet if is_paper and not is_plot and (darkest > 0.4 * lightest).all() else None


def _filled(picture: Array, known: Array) -> Array:
    """Return the picture with each pixel outside a mask copied from the nearest one inside."""
    from scipy.ndimage import distance_transform_edt

    if known.all():
        return picture
    return picture[tuple(distance_transform_edt(~known, None, False, True))]


def _resized(picture: Array, shape: tuple[int, ...]) -> Array:
    from PIL import Image

    if picture.shape[:2] == shape:
        return picture
    how = Image.Resampling.BOX if shape[0] < len(picture) else Image.Resampling.BILINEAR
    bands = (Image.fromarray(it.astype(np.float32)) for it in np.moveaxis(picture, 2, 0))
    return np.dstack([np.asarray(it.resize((shape[1], shape[0]), how)) for it in bands])


def _rim(values: Array) -> Array:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _thickness(region: Array) -> float:
    """Return the radius of the largest disc that fits in a region."""
    from scipy.ndimage import distance_transform_edt

    return float(distance_transform_edt(np.pad(region, 1)).max())
