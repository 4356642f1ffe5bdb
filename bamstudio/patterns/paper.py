"""One model of a drawing: marks that differ from smooth paper, on a sheet that may have a surround.

Wherever the evidence for that is weak, a picture keeps its own tones, and its dark is the ink.
A picture is an array of rows × columns × bands, with one band or three, from 0 (black) to 1.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # which loads its subpackages on first use, so that reading a table need not wait

from bamstudio.core.arrays import Array
from bamstudio.core.memo import cached_property
from bamstudio.patterns.regions import (
    AROUND,
    LUMINANCE,
    SMALLEST_DRAWING,
    are_strokes,
    best_slope,
    distinct_greys,
    filled_from,
    grey,
    has_cut_corners,
    has_many_tones,
    has_outline,
    has_two_tones,
    hides_details,
    inset_of,
    is_blurred,
    is_dithered,
    is_framed_cells,
    is_marked_sheet,
    is_noise,
    is_panes,
    is_small_drawing,
    is_stark,
    outline_of,
    parts_its_ground,
    resized,
    rim_of,
    spread,
)

SMALLEST_SCAN = 24
_SIDE = 160  # of the thumbnail on which the paper is estimated
_BROAD = 8  # the radius, in pixels of the thumbnail, of an area that can show a photograph
_MIXES = np.r_[[LUMINANCE], (LUMINANCE + 2 * np.eye(3)) / 3].astype(np.float32)  # of the bands


@dataclass(frozen=True, eq=False)
class Page:
    """A picture, with what the model finds in it."""

    picture: Array
    shared_mix: tuple[float, ...] = ()  # the `contrast_mix` of most pictures in its import

    @property
    def _is_large(self) -> bool:
        """Whether the picture may show a desk, a border or a shadow along an edge."""
        return min(self.picture.shape[:2]) >= 100

    @cached_property
    def thumbnail(self) -> Array:
        step = -(-max(self.picture.shape[:2]) // _SIDE)
        return resized(self.picture, tuple(-(-it // step) for it in self.picture.shape[:2]))

    @cached_property
    def sheet(self) -> Array:
        """A mask of the thumbnail, which leaves out a desk, but not a black frame on pure white."""
        may_have_desk = self._is_large and not _is_black_on_white(self.picture)
        found = _page_on_desk(self.thumbnail) if may_have_desk else None
        return np.ones(self.thumbnail.shape[:2], bool) if found is None else found

    @cached_property
    def _small(self) -> Array:
        """The thumbnail, with the sheet's edge carried on over its surround."""
        return filled_from(self.thumbnail, self.sheet)

    @cached_property
    def is_coloured(self) -> bool:
        return bool(np.ptp(self._small, axis=2).max() > 0.125)

    @cached_property
    def _has_white_margin(self) -> bool:
        return bool(np.percentile(rim_of(grey(self._small)), 10) > 0.93)

    @cached_property
    def sprite(self) -> Array:
        """The tones of a small picture in three or more flat colours, if it is not on white."""
        if max(self.picture.shape) > 48 or not self.is_coloured or self._has_white_margin:
            return np.empty(0)
        colours, tones = np.unique(self.picture.reshape(-1, 3), axis=0), grey(self.picture)
        # A colour map, or the soft edge of a letter, has only short steps from dark to light.
        steps = abs(np.diff(colours[np.argsort(colours @ LUMINANCE)], axis=0)).max(axis=1)
        if len(colours) > 32 or (steps > 0.35).sum() < max(2, len(steps) / 3):
            return np.empty(0)
        ground = np.median(rim_of(self.picture), axis=0)
        gap = abs(self.picture - ground).max(axis=2)
        is_lost = (gap > 0.3) & (abs(tones - ground @ LUMINANCE) < 0.1)  # as red on green is
        return np.where(gap == 0, 1, tones) if 3 * is_lost.sum() > (gap > 0).sum() else tones

    @cached_property
    def clip_art(self) -> Array:
        """The tones of a picture in a few flat colours, if it is no plain drawing on paper."""
        if self.picture.shape[2] == 1 or (self._has_white_margin and self.contrast_mix is None):
            return np.empty(0)
        small, tones = self.thumbnail, grey(self.thumbnail)
        steps = scipy.ndimage.morphological_gradient(small, (3, 3, 1)).max(axis=2)
        if (is_flat := scipy.ndimage.binary_opening(steps < 0.02, np.ones((4, 4)))).mean() < 0.6:
            return np.empty(0)
        colours, counts = np.unique((8 * small[is_flat]).round() / 8, axis=0, return_counts=True)
        if len(colours) > 8 or (self._has_white_margin and len(colours) < 4):
            return np.empty(0)
        is_on_dark = (paper := self._flat_paper) is not None and paper @ LUMINANCE < 0.45
        gaps = (colours - (paper if is_on_dark else colours[counts.argmax()])) @ LUMINANCE
        has_horizon = np.ptp(np.median(small[[0, -1]], axis=1), axis=0).max() > 0.3
        both_ways = min(gaps.max(), -gaps.min())  # how far shapes are lighter and darker
        is_scene = len(colours) > 3 and (has_horizon or both_ways > 0.15) and self.is_coloured
        is_scene |= is_on_dark and both_ways > 0.11  # as ink, the dark ones would be faint
        if not (is_scene or self.is_coloured):
            return np.empty(0)
        is_scene |= self._has_white_margin or (
            is_on_dark and len(colours) > 3 and not are_strokes(tones)
        )
        # A badge may be larger than its ground. The rim of a grid of two colours is only a line.
        rim = np.median(rim_of(small), axis=0)
        is_ground = len(colours) > 2 and (abs(colours - rim).max(axis=1) < 0.1).any()
        for ground, least in [(colours[counts.argmax()], 0.15), (rim, 0.3)][: 1 + int(is_ground)]:
            ends = np.where(is_flat & (abs(small - ground).max(axis=2) > 0.2), [tones, -tones], -2)
            steps = scipy.ndimage.maximum_filter(ends, (1, 9, 9)).sum(axis=0)
            is_scene |= (steps > least).sum() > 40
        return distinct_greys(self.picture, small[is_flat]) if is_scene else np.empty(0)

    @cached_property
    def is_outlined(self) -> bool:
        """Whether, on a flat ground, a shape has an outline that contrasts with it."""
        if (paper := self._flat_paper) is None:
            return False
        if self.is_coloured and not self._has_white_margin and has_outline(self._small - paper):
            return True
        steps = grey(self._small - paper)
        pieces, _ = scipy.ndimage.label((steps > 0.1) & (steps < steps.max() / 2))
        dim = np.bincount(pieces.ravel())[1:].max(initial=0) / steps.size
        if dim > max(0.25, 3 * (steps > steps.max() / 2).mean()) and self.sheet.all():
            return True
        light, near_dark = steps > 0.2, scipy.ndimage.maximum_filter(steps < -0.2, 7)
        return bool(light.mean() > 0.03 and near_dark[outline_of(light)].mean() > 0.6)

    @cached_property
    def _block(self) -> Array:
        """The tones of a plot, a photograph or a wide shape within a plain margin, if any."""
        if (ground := 1 if self._has_white_margin else self._flat_paper) is None:
            return np.empty(0)
        tint = abs(self._small - ground).max(axis=2)
        is_tinted = tint > max(tint.max() / 3, 0.04)
        is_wide = (
            scipy.ndimage.uniform_filter(1.0 * is_tinted, min(tint.shape) // 3 + 1).max() > 0.8
        )
        if not is_wide:
            return np.empty(0)
        steps = scipy.ndimage.morphological_gradient(grey(self._small), 3)[inset_of(is_tinted) > 2]
        are_letters = (steps < 0.03).sum() > 0.9 * steps.size and are_strokes(1.0 * is_tinted)
        is_block = not are_letters and (self._has_white_margin or not are_strokes(tint))
        return grey(self._small)[is_tinted & is_block]

    @cached_property
    def _flat_paper(self) -> Array | None:
        """The paper's colour, if it is the same all round."""
        colour: Array = np.median(rim_of(self._small), axis=0)
        is_paper = abs(self._small - colour).max(axis=2) < 0.02
        is_all_round = rim_of(is_paper).mean() > 0.9 and not has_cut_corners(~is_paper)
        return colour if is_all_round and is_paper.mean() > 0.3 else None

    @cached_property
    def contrast_mix(self) -> Array | None:
        """A mix of bands that tells flat colours apart, if they are about equally bright."""
        if not self.is_coloured:
            return None
        pixels = self._small[is_tinted := self._small.min(axis=2) < 0.85]
        steps = pixels - np.random.default_rng(0).permutation(pixels)
        steps = steps[abs(steps).max(axis=1) > 0.3]
        commonest = np.bincount((pixels * 15).round().astype(int) @ [256, 16, 1]).max(initial=0)
        flat, filled = (0.15, 0.2) if self._has_white_margin else (0.3, 0.8)
        is_flat = commonest > flat * len(pixels) and len(pixels) > filled * self.sheet.size
        if not (is_flat and len(steps)) or (
            self._has_white_margin and are_strokes(1.0 * is_tinted)
        ):
            return None
        shown, tones = abs(steps @ _MIXES.T) / abs(steps).max(axis=1)[:, None], pixels @ _MIXES.T
        # A bright colour must neither turn dark nor be lost against a white margin.
        lost = (tones > 0.9).mean(axis=0) * self._has_white_margin
        is_true = ((tones[:, :1] - tones > 0.3).mean(axis=0) < 0.01) & (lost < lost[0] + 0.15)
        is_true &= (tones - tones[:, :1] > 0.35).mean(axis=0) < 0.8  # nor the main colour pale
        is_alike = shown[:, 0] < 0.42
        if self._has_white_margin or not len(self._block):  # a red shape on black needs the mix
            is_alike &= abs(steps @ LUMINANCE) < 0.28
        is_shared = np.array([tuple(it) == self.shared_mix for it in _MIXES.tolist()])
        merit = np.where(is_shared, 1.5, is_true) * shown.mean(axis=0)
        least = 0.03 if self.shared_mix and self._flat_paper is None else 0.15
        return _MIXES[merit.argmax()] if is_alike.mean() > least else None

    @cached_property
    def _cell_colour(self) -> Array | None:
        """The colour of the filled cells, if the picture is a ruled grid whose others are white."""
        small = self.thumbnail
        bright = small[(small.min(axis=2) < 0.5) & (grey(small) > 0.75)]
        if len(bright) > 0.1 * self.sheet.size and np.percentile(grey(small), 1) > 0.7:
            marker: Array = np.median(bright, axis=0)  # such as yellow, whose lines JPEG may blur
            if sum((abs(small - it).max(axis=2) < 0.1).mean() for it in (marker, 1)) > 0.7:
                return marker
        is_edge = scipy.ndimage.morphological_gradient(small, (3, 3, 1)).max(axis=2) > 0.1
        rows, columns = (it > 0.7 * it.max() for it in (is_edge.mean(1), is_edge.mean(0)))
        if min(scipy.ndimage.label(it)[1] for it in (rows, columns)) < 4:
            return None
        if max(np.trim_zeros(it).mean() for it in (rows, columns)) > 0.6:
            return None  # they are print, since ruled lines are narrower than their cells
        within = np.ix_(*(~scipy.ndimage.binary_dilation(it) for it in (rows, columns)))
        is_detail = scipy.ndimage.morphological_gradient(grey(small), 3)[within] > 0.07
        filled = small[~is_edge & (small.min(axis=2) < 0.95)]
        is_bare = is_detail.size > 0.1 * is_edge.size and is_detail.mean() < 0.002
        if not (is_bare and 0 < len(filled) < 0.97 * (~is_edge).sum()):
            return None
        colour: Array = np.median(filled, axis=0)
        is_even = np.percentile(abs(filled - colour).max(axis=1), 90) < 0.08
        is_even &= np.percentile((colour - filled).mean(axis=1), 99.8) < 0.12  # no darker cell
        return colour if is_even and colour.min() < 0.85 and colour.max() > 0.3 else None

    @cached_property
    def _ruling(self) -> float:
        """The depth of the lines of ruled paper, if darker strokes lie on it, or else 0."""
        if not self._is_large or self.lightness > 0:
            return 0
        depth, edge = self._depth(self._small, False), outline_of(self.sheet)
        paper = np.percentile(depth[self.sheet], 40)
        crossings = scipy.ndimage.label(edge & (depth > paper + 0.02), AROUND)[1]
        if paper > 0.03 or crossings < 12:
            return 0
        broad = scipy.ndimage.binary_erosion(depth > paper + 0.04, AROUND, 2)
        is_bold = not broad[inset_of(self.sheet) < 10].any() and are_strokes(1.0 * broad)
        if broad.mean() > 0.005 and not is_bold:
            return 0
        depth = self._depth(self.picture, False)
        at_edge = depth[resized(edge[..., None], depth.shape)[..., 0] > 0.5]
        level = 1.1 * float(np.percentile(at_edge, 99))
        strokes = resized(1.0 * (depth > level)[..., None], edge.shape)[..., 0]
        is_marked = (strokes > 0.2).sum() > len(edge) / 2 and are_strokes(strokes)
        return level if is_marked and level > 0.08 else 0

    @cached_property
    def _is_cut_close(self) -> bool:
        """Whether the picture is nearly all of two tones, as a bold letter with no margin is."""
        tones = grey(self._small)
        dark, light = np.percentile(tones, [8, 92])
        gap, darkest = light - dark, np.percentile(grey(self.picture), 0.05)
        ends = [(abs(tones - it) < 0.12 * gap).mean() for it in (dark, light)]
        is_shadow = darkest < dark - 0.35 * gap  # since there are darker marks in it
        slopes = scipy.ndimage.morphological_gradient(tones, 5)
        is_wide = scipy.ndimage.binary_opening(tones < dark + gap / 2, AROUND, 8)
        if (edge := slopes[outline_of(is_wide) & (slopes > 0.1 * gap)]).size and dark > 0.25:
            is_shadow |= np.percentile(edge, 75) < 0.65 * min(
                gap, slopes.max()
            )  # softer than they are
        return bool(gap > 0.15 and 1 - sum(ends) < min(0.2, 0.8 * min(ends)) and not is_shadow)

    @cached_property
    def _band(self) -> tuple[Array, float]:
        """The mix of bands in which the marks show best, and their skew in it, from −1 to 1.

        Thin marks lie far to one side of the mean around them, and a shadow's edge to both.
        """
        # Brightness is preferred, but a bright marker may show in only one band.
        mixes = np.c_[LUMINANCE, np.eye(3) / 1.5] if self._small.shape[2] == 3 else np.ones((1, 1))
        bands, reach = self._small @ mixes, max(self.sheet.shape) // 2 + 1
        cubes = (bands - scipy.ndimage.uniform_filter(bands, (reach, reach, 1)))[self.sheet] ** 3
        best = abs(cubes.sum(axis=0)).argmax()
        skew = cubes[:, best].sum() / (abs(cubes[:, best]).sum() + 1e-12)
        return (mixes[:, [best]] / mixes[:, best].sum()).astype(np.float32), skew

    @cached_property
    def lightness(self) -> int:
        """How surely the marks are lighter than the paper: from −2 (surely darker) to 2."""
        (mix, skew), side = self._band, min(self.picture.shape[:2])
        tones = grey(self._small @ mix)
        is_high, is_grey = tones > (tones.min() + tones.max()) / 2, not has_two_tones(tones)
        if side < 7 or not is_high.any() or is_dithered(grey(self.picture)) or len(self.sprite):
            return 0
        line = min(tones.shape) // 50  # the dark line round a grid or a scan is no ground
        on_rim, share = max(rim_of(is_high, it).mean() for it in (0, line)), is_high.mean()
        is_sparse = side >= SMALLEST_SCAN and abs(share - on_rim) < 0.3
        if on_rim > 0.97:
            return -1 - int(is_sparse or (is_grey and share > 0.5))
        if side >= SMALLEST_SCAN and tones.max() > 0.93 and has_cut_corners(is_high):
            return -1  # a dark badge that reaches the edges of a white picture
        if on_rim < 0.03 and (is_panes(is_high) or is_framed_cells(is_high)):
            return 0  # a light shape, or the holes of a dark letter
        if on_rim < 0.1 and side >= SMALLEST_SCAN and is_marked_sheet(is_high):
            return 0
        if on_rim < 0.03 and share < 0.6:
            return 1 + int(is_sparse or (is_grey and side < SMALLEST_SCAN))
        if on_rim < 0.03 and scipy.ndimage.label(~is_high)[1] == 1:
            return 0  # a light shape, or a dark frame
        if side >= SMALLEST_SCAN and abs(skew) > 0.7 and not self._is_cut_close:
            return 2 if skew > 0 else -2
        is_telling = (is_grey or side >= SMALLEST_DRAWING) and side < SMALLEST_SCAN
        if is_telling and not is_grey and is_noise(is_high):
            return 0
        if is_telling and on_rim > 0.4 and parts_its_ground(~is_high):
            return -2
        is_letter = parts_its_ground(tones > tones.min() + 0.3 * np.ptp(tones))
        is_on_ground = share < 0.3 and inset_of(~is_high).max() > 2.5 * inset_of(is_high).max()
        if (is_letter and is_telling and on_rim < 0.5) or (on_rim < 0.15 and is_on_ground):
            return 1
        return -int(on_rim > 0.6) * (1 + is_grey)

    def _lit_paper(self, small: Array) -> Array:
        """Return a thumbnail of one band with its dark marks filled in, and its shadows kept."""
        reach = max(small.shape) // 5 + 1
        margin = reach if self._is_large else 1
        padded = np.pad(small, [(margin,), (margin,), (0,)], "edge")
        paper = scipy.ndimage.grey_closing(padded, (reach, reach, 1))[
            margin:-margin, margin:-margin
        ]
        # A shadow reaches in from an edge. What has lighter paper on all four sides is ink.
        turns = [np.rot90(np.maximum.accumulate(np.rot90(paper, it)), -it) for it in range(4)]
        paper = np.min(turns, axis=0)
        if not self._is_large:
            return paper.clip(0.3 * paper.max())
        return scipy.ndimage.minimum_filter(_without_edge_strokes(paper[..., 0], small[..., 0]), 3)[
            ..., None
        ]

    def _depth(self, picture: Array, is_light: bool) -> Array:
        """Return how far each pixel is from the paper, as a share of the way to black or white."""
        paper = self._flat_paper
        if paper is None or not (self.is_coloured or (self.lightness > 0) == is_light):
            picture, small = (it @ self._band[0] for it in (picture, self._small))
            picture, small = (1 - picture, 1 - small) if is_light else (picture, small)
            paper = resized(self._lit_paper(small), picture.shape[:2])
            steps, room = paper - picture, grey(paper)
        else:
            steps = picture - paper if is_light else paper - picture
            room = grey((1 - paper if is_light else paper)[None, None])
        depth = grey(steps)
        if paper.ndim == 1:  # JPEG blurs colour, so it counts only where brightness fails
            widest = np.maximum.reduce(list(np.moveaxis(abs(steps), 2, 0)))
            strong = widest > max(widest.max() / 2, 0.12)
            if self.contrast_mix is not None and not self._has_white_margin:
                depth = widest.clip(0, 0.4)  # the middle of a stroke may be dim in a heat map
            elif (strong & (depth < 0.4 * widest)).sum() > strong.sum() / 4:
                depth = widest
        depth = depth / np.maximum(room, 0.3 * room.max() + 0.01)
        if not self.sheet.all():
            depth *= resized(self.sheet[..., None], picture.shape[:2])[..., 0] > 0.5
        return depth

    @property
    def is_drawing(self) -> bool:
        return self._doubt < 1 and not self._has_subject

    def is_photograph(self, is_light: bool) -> bool:
        """Return whether the picture keeps its tones among drawings with light or dark ink."""
        tones = grey(self.thumbnail)
        if min(tones.shape) < SMALLEST_DRAWING or self.is_drawing:
            return False
        least, third, half = np.percentile(ink := tones if is_light else 1 - tones, [2, 35, 50])
        is_bright = is_light and self.lightness > 0 and least < 0.1 and ink.max() > 0.7
        if min(tones.shape) < SMALLEST_SCAN and (is_bright or is_stark(tones)):
            return False
        is_night = is_light and ink.mean() < half + 0.05  # no strokes stand out from the dark
        if third < min(least + 0.125, 0.35) and not is_night:  # a third of it is their paper
            inset = inset_of(ink > third + 0.1)
            is_broad = inset.max() > min(_BROAD, min(tones.shape) / 6)
            is_varied = is_broad and (self._has_subject or has_many_tones(tones, inset > 2))
            return is_varied and not is_blurred(ink, inset)
        # Strokes on another paper must be thin, unless that paper is even.
        most = 0.04 * (self._doubt < 2.5) if has_many_tones(tones, tones >= 0) else 0.6
        depth = self._without_border(self._depth(self._small, self.lightness > 0))
        if is_light and self.lightness > 0 and third > 0.35:  # it is not light on dark
            return True
        return self._has_subject or not (are_strokes(depth, most) or np.ptp(tones) < 0.02)

    def _without_border(self, depth: Array) -> Array:
        """Return the depth without a scanner's border, which bare paper parts from the marks."""
        width = min(depth.shape) // 14
        inner = depth[width:-width, width:-width]
        is_apart = self._is_large and width and rim_of(inner).max() < inner.max() / 3
        return np.pad(inner, width) if is_apart else depth

    @cached_property
    def _has_subject(self) -> bool:
        """Whether the picture is too dark to show paper, or has many tones on a plain backdrop."""
        small, tones = self.thumbnail, grey(self.thumbnail)
        if min(tones.shape) < SMALLEST_SCAN:
            return False
        if small.max() < 0.3 and np.median(tones) > 0.03 and spread(tones, 0.7) > 0:
            return True
        rim = np.pad(np.zeros(np.subtract(tones.shape, 2), bool), 1, constant_values=True)
        has_bars = (tones[rim] < 0.01).mean() > 0.4
        steps = 2 * tones if has_bars else abs(small - best_slope(small, rim)).max(axis=2)
        smooth = scipy.ndimage.median_filter(steps, 3)
        subject = smooth > 0.04
        inset = inset_of(subject)
        has_backdrop = has_bars or (subject[rim].mean() < 0.1 and subject.mean() < 0.85)
        if inset.max() <= _BROAD or not has_backdrop:
            return False
        inner, (box,) = inset > inset.max() / 4, scipy.ndimage.find_objects(1 * (inset > 2))
        is_between_bars = has_bars and subject[box].mean() > 0.95
        is_doubtful = self._doubt > (2 if has_bars and not self.is_coloured else 0.7)
        if not (is_between_bars or is_doubtful or inset.max() > 0.3 * np.sqrt(subject.sum())):
            return False
        is_page = not self.sheet.all() and self._doubt < 1
        if is_between_bars and not (is_page and tones[inner].mean() > 0.55):
            step = len(self.picture) / len(small)
            box = tuple(slice(int(it.start * step), int(it.stop * step)) for it in box)
            return spread(tones[inner], 0.7) > 0 and Page(self.picture[box])._doubt >= 1
        core = smooth > 0.3 * steps.max()
        if self._is_cut_close and inset_of(core).max() <= max(_BROAD, 0.3 * np.sqrt(core.sum())):
            return False  # it is a bold letter, which the halo of JPEG made broad
        most = 50 if has_bars and not self.is_coloured else 95
        is_soft = np.percentile(steps[subject & (inset < 3)], most) < 0.4 * steps.max()
        noise = abs(tones - scipy.ndimage.median_filter(tones, 3))
        is_grainy = np.median(noise[inner]) > 3 * np.median(noise[rim]) + 0.001  # as stars are
        is_varied = not is_page and (is_grainy or has_many_tones(tones, inner))
        return is_varied and not (is_soft and is_blurred(steps, inset))

    @cached_property
    def _doubt(self) -> float:
        """How much the picture looks like a photograph, rather than marks on paper."""
        small, side = self._small, min(self.picture.shape[:2])
        if has_two_tones(grey(self.picture)) or self.contrast_mix is not None:
            return 0
        if side < SMALLEST_SCAN:
            return 0 if is_small_drawing(grey(small)) else 1
        if self._cell_colour is not None:
            return 0
        if self._has_white_margin and len(block := self._block):  # drawn if much of one tone
            return 1.6 * float((abs(block - np.median(block)) > 0.05).mean())
        if self._is_cut_close or self._ruling:
            return 0
        depth = self._depth(small, is_light := self.lightness > 0)
        grain, pen = _grain_and_pen(inner := self._without_border(depth), depth[self.sheet])
        if pen < grain + 0.02:
            return 1
        share = (inner - grain) / (pen - grain)
        faint = share > 0.2
        is_still = scipy.ndimage.morphological_gradient(small, (3, 3, 1)).max(axis=2) < 0.004
        detail = scipy.ndimage.binary_erosion(faint & ~is_still, AROUND, 2).sum() / faint.sum()
        is_flat = is_still[self.sheet].mean() > 0.5 and spread(grey(small), 0.5) < 0.005
        is_enlarged = is_light and self._flat_paper is not None and not self.is_coloured
        is_drawn = detail < 0.2 or (is_enlarged and small.max() > 0.9 and are_strokes(inner))
        if is_flat and is_drawn and rim_of(faint).mean() < 0.2:
            return 0  # a program drew it on a flat ground
        wide = scipy.ndimage.binary_opening(faint, np.ones((2, 2)))  # which ruled lines are not
        core = scipy.ndimage.uniform_filter(share)[scipy.ndimage.binary_erosion(faint, AROUND, 3)]
        edge = share[outline_of(self.sheet)]
        # A pen presses unevenly, so the depth of lines counts for less than that of shapes.
        strictness = 1 if core.size or (edge > 0.5).any() else 0.3
        pale = (wide & (scipy.ndimage.maximum_filter(share, 5) < 0.75))[faint].mean()
        unevenness = (small - best_slope(small, ~faint))[~faint].std()
        at_edge = ((edge > 0.5) & (edge < 2)).mean()
        is_strokes = are_strokes(inner)
        is_crisp = pen > 0.1 + 5 * grain and pale < 0.02 and is_strokes
        doubts = (  # each reaches 1 where it alone shows a photograph
            strictness * 6 * pale,
            strictness * (4 * (wide & (share < 0.7))[faint].mean() - 1),  # blurred marks
            min(15 * at_edge, 0.7) if is_crisp else 15 * at_edge,  # marks that run off the sheet
            3 * (~faint & (abs(grey(small) - is_light) < 0.15)).mean(),  # shadows as dark as ink
            5 * grain / pen - 1.5,  # rough paper
            2 * core.std() if core.size > 0.1 * faint.sum() else 0,  # shading within a mark
            (is_light or pen < 0.25 or faint.mean() < 0.02) and not is_strokes,  # patches or specks
            0 if self._is_large else 12 * unevenness / pen - 0.4,
        )
        return float(np.clip(doubts, 0, None).sum())

    def marks(self, is_light: bool, keeps_faint: bool = False) -> Array | None:
        """Return the marks from 0 (paper) to 1 (pen), or None if the picture's tones should stay.

        They stay in greys on pure white or black, in a photograph, and where no paper shows.
        """
        if not is_light and (colour := self._cell_colour) is not None:
            share = (1 - self.picture[..., colour.argmin()]) / (1 - colour.min())
            others = scipy.ndimage.grey_opening(1 - grey(self.picture), max(share.shape) // 50 + 3)
            return np.maximum((share - 0.2) / 0.6, others * (others > 0.1)).clip(0, 1)
        tones, small = (grey(it if is_light else 1 - it) for it in (self.picture, self._small))
        is_pure = (small < (0.1 if is_light else 0.015)).mean() > 0.3
        is_strong = not self.is_coloured and (keeps_faint or tones.max() > 0.6)
        is_clean = is_strong and (is_pure or max(tones.shape) < SMALLEST_SCAN) and self.sheet.all()
        mix, is_tiny = self.contrast_mix, min(tones.shape) < SMALLEST_DRAWING
        if mix is None and (is_clean or is_tiny or self._doubt > (1 if len(self._block) else 5)):
            return None
        is_unsure = self._is_cut_close and not self.lightness  # its rim may be ink, and no paper
        is_full = is_unsure or (
            (mix is not None or self._is_cut_close) and self._flat_paper is None
        )
        if len(self._block) or (is_full and self.sheet.all()):
            # Too little paper shows to measure against, so the tones are only stretched.
            if mix is not None:  # on white, a dark colour such as red may pale only a little
                mixed = (self.picture if is_light else 1 - self.picture) @ mix
                tones = np.maximum(mixed, tones - 0.25) if self._has_white_margin else mixed
            low, high = np.percentile(tones, [3, 99.9])
            if not self.is_coloured and tones.min() < low - 0.3 and spread(small, 0.3) == 0:
                low = tones.min()  # a flat grey beside lighter strokes is no paper
            tones = (tones - low) / max(high - low, 0.1)
            if self._has_white_margin and (paper := self._flat_paper) is not None:
                tones = np.maximum(
                    tones, (paper - self.picture).max(axis=2) / 4
                )  # so that yellow shows
            return tones.clip(0, 1).astype(np.float32)
        depth = self._depth(self.picture, is_light)
        grain, pen = _grain_and_pen(self._without_border(depth), depth)
        if ruling := self._ruling * (not is_light):
            pen = np.median(depth[depth > max(ruling, 0.8 * pen)])
        elif self._flat_paper is not None:  # wide shapes of several tones must stay apart
            pen = max(pen, scipy.ndimage.minimum_filter(depth, max(depth.shape) // 20 + 3).max())
        is_unclear = pen < 2.5 * grain or np.ptp(self._small, axis=(0, 1)).max() < 0.25
        if pen < 1.3 * grain + 0.02 or (is_unclear and not self.is_drawing):
            return None
        floor = max(grain, 0.15 * pen, ruling - 0.3 * (pen - ruling))
        marks = (depth - floor) / (pen - floor)
        if self._flat_paper is not None and self.sheet.all():  # so a pale stroke is no grain
            plain = abs(grey(self.picture - self._flat_paper))
            marks = np.maximum(marks, plain * (plain > min(grain, 0.02) + 0.04))
            if self.is_coloured and not is_light and hides_details(marks, plain):
                return plain
        elif self.is_coloured and not is_light:
            marks = np.maximum(marks, resized(self._fills()[..., None], marks.shape)[..., 0])
        return marks.clip(0, 1).astype(np.float32)

    def _fills(self) -> Array:
        """Return a grey for each coloured area within the sheet, however bright it is."""
        shares = (self._small + 0.05) / (np.percentile(self._small[self.sheet], 80, 0) + 0.05)
        tint = scipy.ndimage.grey_opening(np.ptp(shares, axis=2) / shares.max(axis=2), 3)
        is_fill = (tint > 0.18) & (shares.min(axis=2) < 0.92)  # glare darkens no band
        is_surround = scipy.ndimage.binary_propagation(
            outline_of(self.sheet) & is_fill, mask=is_fill
        )
        return np.minimum(tint, 0.4) * (is_fill & ~is_surround)

    def faint_marks(self) -> Array:
        """Return the marks from 0 (paper) to 1 (pen), however faint, grainy or doubtful."""
        depth = self._depth(self.picture, self.lightness > 0)
        grain, pen = _grain_and_pen(self._without_border(depth), depth)
        floor = np.clip(grain, 0.15 * pen, 0.5 * pen)
        return ((depth - floor) / max(pen - floor, 0.01)).clip(0, 1)


def _without_edge_strokes(paper: Array, tones: Array) -> Array:
    """Return the paper with the strokes along its edges filled in. Shadows and a desk stay."""
    reach = max(paper.shape) // 5 + 1
    padded = np.pad(paper, reach, "maximum")
    closed = scipy.ndimage.grey_closing(padded, reach)[reach:-reach, reach:-reach]
    # A shadow fades into the open paper, or is itself wide and not very dark.
    is_open = (paper > 0.97 * closed) & (paper > 0.4 * paper.max())
    is_smooth = scipy.ndimage.morphological_gradient(paper, 3) < 0.06 * paper.max()
    is_lit = scipy.ndimage.binary_propagation(is_open & is_smooth, mask=is_smooth)
    if not is_lit.any():
        return paper
    filled = np.maximum(paper, scipy.ndimage.minimum_filter(filled_from(paper, is_lit), 7))
    at_edge, depth = paper < 0.9 * filled, paper - tones
    is_mark = depth > max(depth.max() / 2, 0.05)
    apart = is_mark & ~scipy.ndimage.binary_propagation(at_edge, AROUND, is_mark | at_edge)
    is_desk = apart.sum() > reach and inset_of(at_edge).max() > 2 * inset_of(apart).max()
    return paper if is_desk else filled


def _grain_and_pen(depth: Array, sample: Array) -> tuple[float, float]:
    """Return the depth that the paper's grain reaches, and the usual depth of a stroke."""
    lower, middle = np.percentile(sample.ravel()[:: sample.size // 2**16 + 1], [15, 45])
    grain, few = max(middle + 3.5 * (middle - lower), 0), max(depth.shape) // 4
    deepest = np.partition(depth, -few, None)[-few]
    if deepest <= grain + 0.01:
        return grain, deepest
    strokes = _without_specks(depth, (grain + deepest) / 2)
    is_marked = (paler := np.partition(strokes, -few, None)[-few]) > grain + max(0.1, deepest / 6)
    # On a flat ground, paler specks are the unlit lamps of a dot matrix.
    if is_marked and not (grain < 0.01 and _are_specks(strokes > (grain + paler) / 2)):
        depth, deepest = strokes, paler
    return grain, np.median(depth[depth > (grain + deepest) / 2])


def _are_specks(region: Array) -> bool:
    boxes = scipy.ndimage.find_objects(scipy.ndimage.label(region, AROUND)[0])
    return all(it.stop - it.start < max(region.shape) / 7 for box in boxes for it in box)


def _without_specks(depth: Array, level: float) -> Array:
    """Return the depth with 0 wherever it passes `level`, if that is only specks or margin."""
    rest = depth * ~scipy.ndimage.binary_dilation(depth > level, iterations=2)
    middle = depth[tuple(slice(side // 4, -side // 4) for side in depth.shape)]
    is_in_margin = middle.max() <= level and rim_of(rest > level / 3).mean() < 0.01  # and unruled
    return rest if _are_specks(depth > level) or is_in_margin else depth


def _is_black_on_white(picture: Array) -> bool:
    """Return whether a picture is mostly pure white, and nearly all the rest is pure black."""
    tones = grey(picture[::3, ::3]).round(3)
    return bool(np.isin(tones, (0, 1)).mean() > 0.9 and tones.mean() > 0.5)


def _page_on_desk(small: Array) -> Array | None:
    """Return a mask of the four-sided page that lies within a smooth surround, if any."""
    relief = scipy.ndimage.morphological_gradient(small, (3, 3, 1)).max(axis=2)
    zones, _ = scipy.ndimage.label(relief < 0.03 + 1.5 * np.percentile(rim_of(relief), 75))
    outside = np.isin(zones, rim_of(zones)) & (zones > 0)
    pieces, _ = scipy.ndimage.label(scipy.ndimage.binary_opening(~outside, np.ones((13, 13))))
    sizes = np.bincount(pieces.ravel())[1:]
    if sizes.max(initial=0) < max(0.15 * pieces.size, 0.65 * (~outside).sum()):
        return None
    outline = scipy.spatial.ConvexHull(np.argwhere(pieces == sizes.argmax() + 1))
    normals, places = outline.equations[:, :2].T, np.moveaxis(np.indices(pieces.shape), 0, 2)
    inset = -(places @ normals + outline.equations[:, 2]).max(axis=2)
    sheet = inset > 3
    # The area of a parallelogram is 12 times the root of its covariance's determinant.
    roundness = (inset > 0).sum() / (12 * np.sqrt(np.linalg.det(np.cov(places[inset > 0].T))))
    # The empty cells of a letter on a grid hold only ruled lines, and a page holds other marks.
    is_plain = (inset > 4) & (relief <= 0.03 + 2 * np.median(relief))
    is_marked = ((inset > 4) & ~is_plain & is_plain.any(0) & is_plain.any(1)[:, None]).sum() >= 20
    if not (0.95 < roundness < 1.012 and is_marked):
        return None
    line = scipy.ndimage.minimum_filter(tones := grey(small), 7)[outline_of(inset > 1)]
    darker_side = min(np.median(rim_of(tones)), np.median(tones[inset > 1]))
    if np.percentile(line, 90) < darker_side - 0.2:  # it has an outline, as a drawn die has
        return None
    darkest, lightest = np.percentile(small[sheet & (inset < 5)], [2, 98], axis=0)
    # The holes of a square letter have the surround's colour, and are as thick as its strokes.
    surround = filled_from(small, inset < max(-1.5, inset.min() + 0.5))
    holes = sheet & (abs(small - surround).max(axis=2) < 0.05 + np.median(relief) / 2)
    is_paper = inset_of(sheet & ~holes).max() > 1.5 * inset_of(holes).max()
    is_paper &= inset_of(holes).max() < 5 or are_strokes(1.0 * holes)  # unlike a dot in a ring
    # Within a white margin, what is dark or has white marks is a plot or a tile.
    has_ticks = (tones[inset < -2] < 0.85).sum() > 10
    is_plot = darkest.min() < 0.6 or holes.mean() > 0.02 or has_ticks
    is_plot = is_plot and np.median(rim_of(small)) > 0.96
    return sheet if is_paper and not is_plot and (darkest > 0.4 * lightest).all() else None
