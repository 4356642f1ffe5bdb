"""What the charts and verdicts say about networks that are small enough to work by hand."""

import numpy as np
import pytest

import bamstudio as bs
from bamstudio.charts.basins.figures import scene_of, view_of
from bamstudio.charts.catalogue import CATALOGUE
from bamstudio.charts.data import named_ticks
from bamstudio.charts.drawing import TextMark
from bamstudio.charts.recall.diagram import diagram_of, draw_diagram
from bamstudio.core.typed_parts import parse_part
from bamstudio.core.work import silent
from bamstudio.memories.explain import listed, why_another
from bamstudio.memories.named_models import NAMED_MODELS
from bamstudio.project.pairs import Pairs
from bamstudio.project.weights import with_weights
from bamstudio.results.recall import recall_of

HOPFIELD = NAMED_MODELS["Hopfield"].model
X = np.float32([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, 1, -1]])


def given(W):
    return bs.Project(model=with_weights(HOPFIELD, W, True))


def test_a_flags_order_drops_no_word():
    assert parse_part(bs.InOrder, "in_order:2,1,2,1").order == (1, 0)
    with pytest.raises(bs.InputError, match="“x” is not the number of a unit"):
        parse_part(bs.InOrder, "in_order:2,x,1")


@pytest.mark.parametrize(("count", "view"), [(2, "states"), (3, "map")])
def test_basins_opens_on_the_map_only_with_three_patterns(count, view):
    pairs = Pairs.of(X[:count, None], X[:count, None], "abc"[:count])
    assert view_of(bs.Project(model=HOPFIELD, pairs=pairs)) == view


def test_long_names_lose_the_words_that_they_share():
    assert named_ticks(["Pattern 1", "Pattern 12"], 8) == ((0, "1"), (1, "12"))
    assert named_ticks(["Pattern 1", "Pattern 2"]) == ((0, "Pattern 1"), (1, "Pattern 2"))


def test_a_verdict_says_what_its_numbers_are_and_which_pattern_is_inverted():
    memory = HOPFIELD.build(X, X, "abc")
    cue = np.float32([1, 1, 1, -1])
    assert (X @ cue).tolist() == [2, 2, 2]
    said = why_another(memory, memory.recall(cue), 0, 1)
    assert "(4; a pull is the dot product squared)" in said
    assert listed(memory, [0, 1, 2], {0}) == "“b”, “c” and inverted “a”"


def test_the_energies_of_states_are_fractions():
    project = given([[0, 1 / 3, -1 / 2], [1 / 3, 0, 1], [-1 / 2, 1, 0]])
    (plot,) = scene_of(project, silent, "states").film.chart_grid(0).charts
    assert [text for _, text in plot.y_ticks] == ["−7/6", "−5/6", "1/6", "11/6"]


def test_every_link_of_three_units_has_its_number_while_one_is_lit():
    diagram = diagram_of(recall_of(given([[0, 5, 6], [5, 0, 7], [6, 7, 0]]), silent), 0, ("x", 0))
    marks = draw_diagram(diagram, 30, lambda text, face: len(text) / 2).marks
    assert {"5", "6", "7"} <= {it.text for it in marks if isinstance(it, TextMark)}


def test_a_caption_spells_out_a_cue_only_if_it_is_one_row():
    row = given(np.ones((4, 4)))
    grid = row.replace(pairs=Pairs.of(np.ones((0, 2, 2)), np.ones((0, 2, 2)), []))
    notes = [CATALOGUE["energy"].chart_grid(it, silent).note for it in (row, grid)]
    assert "Cue: (" in notes[0] and "Cue: a blank" in notes[1]


def test_one_threshold_in_a_list_serves_every_unit():
    assert [bs.Hopfield(thresholds=it).thresholds for it in ([], [2], [2, 2])] == [0, 2, (2, 2)]


def test_a_preset_keeps_graded_answers_graded():
    preset = NAMED_MODELS["Linear memory"]
    assert preset.applied_to(HOPFIELD, X).method == "gradient"
    assert preset.applied_to(HOPFIELD, X / 2).method is None
