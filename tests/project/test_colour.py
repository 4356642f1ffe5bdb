import numpy as np
import pytest

import bamstudio as bs
from bamstudio.charts.palette import DARK, LIGHT
from bamstudio.charts.recall.pictures import pattern_tile
from bamstudio.charts.recall.run import recall_charts, recall_film
from bamstudio.charts.tiles import CROSSED, DIFFERENCE, TINTED, UNKNOWN, Sheet, Tile
from bamstudio.patterns.digits import digit_sample
from bamstudio.project import cue as masks
from bamstudio.project.cue import Cue
from bamstudio.project.pairs import Pairs
from bamstudio.project.records import Patterns
from bamstudio.results.recall import recall_of
from tests.photographs import photographs
from tests.project.photos import photo_project


def test_the_largest_colour_project_is_saved_with_its_drawn_cue(tmp_path):
    project = photo_project(128)
    cells = np.tri(128, dtype=bool)
    cue = project.cue.painted(project.pairs, cells, 1).masked(cells[::-1], masks.UNKNOWN)
    (project := project.replace(cue=cue)).save(tmp_path / "p.bam")
    assert project.cue.drawn.shape == (128, 128, 3) and project.cue.mask.shape == (128, 128)
    assert bs.Project.load(tmp_path / "p.bam") == project


def test_noise_and_masks_act_on_whole_pixels():
    pairs = photo_project(20).pairs
    flipped = Cue(pair=1, noise=0.25).values(pairs) != pairs.x[1]
    assert flipped.all(axis=2).sum() == flipped.any(axis=2).sum() == 100
    holed = pairs.x[1].copy()
    holed[3, 4, 1] = np.nan
    assert np.argwhere(Cue().showing("x", holed).values(pairs) == 0)[:, :2].tolist() == [[3, 4]] * 3


def test_colour_is_resized_and_extended():
    pairs = photo_project(8).pairs
    larger = pairs.resized("x", (16, 24)).with_blank("New")
    assert np.array_equal(larger.x.stack()[:8, ::2, ::3], pairs.x.stack())


def test_changed_rows_go_by_identity():
    before = Patterns.of(np.ones((4, 2, 2)))
    after = before.with_grid(2, before[2].copy())
    assert after == before and after.changed_rows(before) == [2]
    assert before.take([0, 1]).changed_rows(before) is None


def test_a_grey_counts_in_any_pattern_and_only_while_it_is_there():
    values = np.ones((50, 2, 2))
    values[49, 0, 0] = 0
    pairs = Pairs.of(values, np.ones((50, 2, 2)), [str(it) for it in range(50)])
    assert pairs.has_greys("x") and not pairs.has_greys("y")
    assert UNKNOWN not in pattern_tile(pairs, "x", values[49]).keys
    assert pairs.take([49]).has_greys("x") and not pairs.take([0, 48]).has_greys("x")
    assert pairs.resized("x", (4, 4)).has_greys("x") and (pairs.y + pairs.x).has_greys
    assert not pairs.painted(49, "x", -np.ones((2, 2))).has_greys("x")
    assert pairs.painted(20, "y", values[49]).has_greys("y")


def test_a_stack_follows_edits_and_is_the_callers_own():
    values = np.linspace(-1, 1, 16, dtype=np.float32).reshape(4, 2, 2)
    edited = Patterns.of(values).with_grid(1, -values[1]).take([1, 0, 2, 3])
    edited.stack()[:] = 0
    assert np.array_equal(edited.stack(), [-values[1], *values[[0, 2, 3]]])


@pytest.mark.parametrize("kind", ["colour", "grey", "ink"])
def test_no_theme_makes_a_negative_of_a_photograph(kind):
    colour = photographs(32).values
    grey = colour.mean(axis=3)
    values = {"colour": colour, "grey": grey, "ink": -grey}[kind]
    pairs = Pairs.of(values, values, "abcdefgh", photo=("x",) * (kind == "grey"))
    for row, truth in enumerate(grey):
        tile = pattern_tile(pairs, "x", pairs.x[row])
        assert np.array_equal(tile.rgb(DARK), tile.rgb(LIGHT))
        assert np.corrcoef(tile.rgb(DARK).mean(axis=2).ravel(), truth.ravel())[0, 1] > 0.99


def test_grey_strokes_stay_ink_however_noisy():
    digits = digit_sample().values[:8]
    pairs = Pairs.of(digits, digits, "abcdefgh")
    tile = pattern_tile(pairs, "x", 0.5 * digits[0])
    assert tile.rgb(DARK)[0, 0].mean() < 128 < tile.rgb(LIGHT)[0, 0].mean()


def test_a_grey_photograph_added_to_ink_looks_as_it_did():
    grey = photographs(8).values.mean(axis=3)
    photos = Pairs.of(grey, grey, "abcdefgh", photo=("x", "y"))
    assert np.array_equal(Pairs().with_blank("Ink").extended(photos).x[1], -grey[0])


def test_a_large_grid_is_tinted_and_a_small_one_crossed():
    small, large = (Tile(np.ones((n, n)), wrong=np.eye(n, dtype=bool)) for n in (28, 64))
    assert small.crosses.sum() == 28 and Sheet("", (("", (small,)),)).keys == (CROSSED,)
    assert large.crosses is None and large.keys == {TINTED}
    assert np.array_equal((large.rgb(LIGHT) != large.rgb(LIGHT)[0, 1]).any(axis=2), large.wrong)


def test_figures_show_a_photographs_error_as_a_picture_under_a_steady_legend():
    project = photo_project(16)
    cue = project.cue.replace(noise=0.25).masked(np.tri(16, dtype=bool), masks.UNKNOWN)
    run = recall_of(project.replace(cue=cue))
    strip = recall_charts(run).rows[0][0]
    (_, states), (name, errors) = strip.rows[:2]
    assert name == "error" and all(tile.wrong is None for tile in states)
    truth = np.sqrt(((states[0].values - project.pairs.x[1]) ** 2).mean(axis=2))
    assert np.allclose(errors[0].values, np.where(cue.mask, np.nan, truth), equal_nan=True)
    film = recall_film(run)
    legends = {film.chart_grid(n).rows[0][0].keys for n in range(len(run.trace.frames))}
    assert legends == {(DIFFERENCE, UNKNOWN)}
