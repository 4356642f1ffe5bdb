import csv
import io
import json
import subprocess
import sys
from collections import Counter
from itertools import islice
from unittest.mock import Mock, patch
from xml.etree import ElementTree

import imageio_ffmpeg
import numpy as np
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.text import Text
from PIL import Image, ImageColor, ImageSequence

import bamstudio as bs
from bamstudio.charts.catalogue import CATALOGUE
from bamstudio.charts.data import ChartGrid, Film, Plot, Table
from bamstudio.charts.palette import LIGHT
from bamstudio.charts.tiles import Sheet, Tile
from bamstudio.core.files import dataset
from bamstudio.core.memo import forget_all
from bamstudio.core.work import Cancelled, silent
from bamstudio.project.export import ExportSettings
from bamstudio.project.pairs import Pairs
from bamstudio.render import saving
from bamstudio.render.draw import draw
from bamstudio.render.exporting import export
from bamstudio.render.numbers import write_numbers
from bamstudio.render.page import FilmPage
from bamstudio.results.recall import recall_of
from tests.project.projects import example, small_project, with_export

AWKWARD = ["$5 <b> & _x_ $", "=1+1", "\\frac{"]
FIGURES = [name for name, shown in CATALOGUE.items() if shown.workspace in {"recall", "basins"}]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def project_for(name):
    return small_project(name) or example("learned" if name == "vectors" else "unstable-pair")


@pytest.mark.parametrize(
    "size", ["column", *(pytest.param(it, marks=pytest.mark.long) for it in ("page", "slide"))]
)
@pytest.mark.parametrize("name", FIGURES)
def test_text_is_legible_on_the_page_and_never_overlaps(name, size):
    figure = bs.figure(project_for(name), name, size=size, title="A title", font=7)
    figure.canvas.draw()
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    texts = [
        t for t in texts if not any(t in a.findobj(Text) and not a.axison for a in figure.axes)
    ]
    boxes = [text.get_window_extent().padded(-1) for text in texts]
    assert min(text.get_fontsize() for text in texts) >= 7
    for index, box in enumerate(boxes):
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), texts[index]
        assert not box.count_overlaps(boxes[:index]), texts[index]


def values_in(chart):
    """Yield the arrays of values that a chart shows, and a table's rows."""
    if isinstance(chart, Plot):
        for series in chart.series:
            yield from [series.y] if series.data is None else series.data.values()
        yield from (bars.heights for bars in chart.bars)
        if backdrop := chart.backdrop:
            names = np.array([name for name, _ in backdrop.classes])
            yield names[backdrop.values] if backdrop.classes else backdrop.values
    elif isinstance(chart, Sheet):
        yield from (tile.values for _, tiles in chart.rows for tile in tiles if tile)
    elif isinstance(chart, Table):
        yield from (np.array(row, object) for row in chart.rows)


def tally(values):
    def plain(value):
        try:
            return f"{float(str(value).replace('−', '-')):.5g}"
        except ValueError:
            return str(value).removeprefix("'")

    return Counter(text for text in map(plain, values) if text not in {"", "nan"})


@pytest.mark.parametrize("name", FIGURES)
def test_a_figures_csv_holds_every_value_that_it_shows(name, tmp_path, monkeypatch):
    writer = Mock(wraps=write_numbers)
    monkeypatch.setattr("bamstudio.render.exporting.write_numbers", writer)
    export(with_export(project_for(name), figure=name), tmp_path / "f.csv")
    grid = writer.call_args.args[0]
    charts = [grid.numbers()] if grid.numbers else grid.charts
    charts = [chart for chart in charts if not isinstance(chart, Sheet)] or charts
    shown = tally(it for chart in charts for array in values_in(chart) for it in np.ravel(array))
    written = tally(cell for row in rows_of(tmp_path / "f.csv") for cell in row.values())
    assert shown.total() >= 3 and not shown - written


@pytest.mark.parametrize("ending", ["pdf", "svg", "png", "csv", "gif", "mp4"])
def test_the_same_project_gives_the_same_bytes(ending, tmp_path):
    for name in "ab":
        forget_all()
        export(with_export(example("kosko"), seconds=1), tmp_path / f"{name}.{ending}")
    data = (tmp_path / f"a.{ending}").read_bytes()
    assert data == (tmp_path / f"b.{ending}").read_bytes()
    assert ending == "csv" or b"seed" in data


def test_exported_numbers_equal_the_trace(tmp_path):
    project = example("next-digit")
    export(with_export(project, figure="energy"), tmp_path / "e.csv")
    rows, trace = rows_of(tmp_path / "e.csv"), recall_of(project).trace
    logs = [float(row["ln |energy|"] or "nan") for row in rows]
    assert np.array_equal(logs, trace.frames.logs, equal_nan=True)
    assert float(rows[-1]["energy"]) == trace.energies[-1]


def test_a_png_has_its_resolution_its_settings_and_upright_crisp_cells(tmp_path):
    corner = np.array([[[1, -1], [-1, -1]]])
    project = bs.Project(pairs=Pairs.of(corner, -np.ones((1, 2, 2)), ["F"]))
    export(with_export(project, figure="pairs", size="column", dpi=127), tmp_path / "p.png")
    with Image.open(tmp_path / "p.png") as image:
        assert image.width == 430
        assert json.loads(image.info["Description"])["model"]["network"]["kernel"]["gamma"] == 0.5
        pixels = np.asarray(image.convert("RGB"))
    ink, paper = (np.argwhere((pixels == LIGHT.rgb(name)).all(axis=2)) for name in ("ink", "paper"))
    assert len(ink) == np.prod(np.ptp(ink, axis=0) + 1)
    assert np.abs(ink.min(axis=0) - paper.min(axis=0)).max() <= 1


def test_greyscale_has_no_colour(tmp_path):
    export(with_export(example("kosko"), figure="compare", greyscale=True), tmp_path / "g.png")
    with Image.open(tmp_path / "g.png") as image:
        assert np.ptp(np.asarray(image.convert("RGB")), axis=2).max() == 0


def test_names_stay_plain_text(tmp_path):
    project = example("unstable-pair")
    project = project.replace(pairs=project.pairs.replace(names=tuple(AWKWARD)))
    project = with_export(project, figure="pairs", title="$a_b$ <i>", caption="\\alpha & 100%")
    export(project, tmp_path / "n.svg")
    texts = {node.text for node in ElementTree.parse(tmp_path / "n.svg").findall(".//{*}text")}
    assert {*AWKWARD, "$a_b$ <i>", "\\alpha & 100%"} <= texts
    export(project, tmp_path / "n.csv")
    assert "'=1+1" in {row["caption"] for row in rows_of(tmp_path / "n.csv")}


@pytest.mark.filterwarnings("ignore:Glyph")
def test_control_characters_and_other_scripts_still_give_a_valid_svg(tmp_path):
    project = with_export(example("kosko"), title="a\x01b 記憶")
    export(project, tmp_path / "t.svg")
    assert "記憶" in "".join(ElementTree.parse(tmp_path / "t.svg").getroot().itertext())


def test_a_long_run_is_thinned_to_the_chosen_length(tmp_path):
    export(with_export(example("hopfield-letters"), seconds=1, size="column"), tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as film:
        assert film.n_frames == 12 and film.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_a_gif_keeps_the_colours_of_the_screen(tmp_path):
    export(with_export(example("next-digit"), seconds=1, font=9), tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as film:
        film.seek(4)
        frame = film.convert("RGB")
    assert frame.getpixel((0, 0)) == (255, 255, 255)
    shown = {colour for _, colour in frame.getcolors(2**24)}
    assert {ImageColor.getrgb(LIGHT["ink"]), ImageColor.getrgb(LIGHT["paper"])} <= shown


@pytest.mark.parametrize(
    ("name", "figure", "message"),
    [
        ("missing/f.pdf", "recall", "Cannot write .*f.pdf: No such file"),
        ("f.docx", "recall", "must end in one of"),
        ("f.gif", "pairs", "not an animation"),
        ("f.pdf", "nonesuch", "no figure 'nonesuch'"),
    ],
)
def test_a_bad_request_is_explained_and_leaves_no_file(tmp_path, name, figure, message):
    with pytest.raises(bs.InputError, match=message):
        export(with_export(example("kosko"), figure=figure), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_mp4_without_the_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(bs.InputError, match="video extra"):
        export(example("kosko"), tmp_path / "f.mp4")


@pytest.mark.parametrize("ending", ["gif", "mp4"])
def test_cancelling_leaves_no_partial_file(tmp_path, ending):
    def cancel_halfway(done, partial=None):
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        export(example("kosko"), tmp_path / f"f.{ending}", cancel_halfway)
    assert not list(tmp_path.iterdir())


def test_a_bare_trace_makes_a_figure():
    trace = bs.BAM(bs.Linear()).fit([[1, 0, 1, 0]], [[1, 0]]).recall(x=[1, 0, 1, 1])
    curve = bs.figure(trace, "energy").axes[0].lines[0]
    assert curve.get_ydata()[1:] == pytest.approx(trace.energies)


@pytest.mark.parametrize("name", ["weights", "radius", "crosstalk"])
def test_long_names_are_whole_in_the_numbers_and_distinct_on_the_axis(name, tmp_path):
    project, names = example("unstable-pair"), [f"photograph_000{n} → other" for n in range(3)]
    project = with_export(project.replace(pairs=project.pairs.replace(names=names)), figure=name)
    export(project, tmp_path / "n.csv")
    assert {row["Pair"] for row in rows_of(tmp_path / "n.csv")} - {""} == set(names)
    ticks = {text.get_text() for axes in bs.figure(project).axes for text in axes.get_xticklabels()}
    assert {tick[-2:] for tick in ticks} >= {"00", "01", "02"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf_8_can_be_drawn(tmp_path):
    Image.new("L", (3, 3)).save(tmp_path / "caf\udce9.png")
    found = bs.read_patterns(tmp_path)
    project = bs.Project(pairs=Pairs.of(found.values, found.values, found.names))
    export(with_export(project, figure="pairs"), tmp_path / "n.svg")
    assert "caf�" in (tmp_path / "n.svg").read_text("utf-8")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ending", ["pdf", "svg", "png", "csv", "gif", "mp4"])
def test_unwritable_characters_and_newlines_break_no_format(ending, tmp_path):
    odd = "a\uffff\ud800\x00\nb"
    project = example("unstable-pair")
    project = project.replace(pairs=project.pairs.replace(names=(odd, "\n", "c\r\n\td")))
    path = tmp_path / f"f.{ending}"
    for name in ["recall"] if ending in {"gif", "mp4"} else ["pairs", "weights", "map"]:
        export(project, path, name=name, title=odd, caption=odd, dpi=50, seconds=1)
        if ending == "svg":
            assert "a���" in "".join(ElementTree.parse(path).getroot().itertext())
        elif ending == "csv":
            assert any("a���" in cell for row in rows_of(path) for cell in row.values())
    assert path.stat().st_size > 50


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
@pytest.mark.parametrize("script", ["cat >/dev/null; echo disk full >&2; exit 1", "exit 3"])
def test_a_failed_mp4_is_reported_and_keeps_the_old_file(script, tmp_path, monkeypatch):
    (program := tmp_path / "ffmpeg").write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o700)
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(program))
    (path := tmp_path / "f.mp4").write_bytes(b"good")
    with pytest.raises(bs.InputError, match=r"ffmpeg could not .*(disk full|status 3)"):
        export(example("kosko"), path, seconds=1)
    assert path.read_bytes() == b"good" and len(list(tmp_path.iterdir())) == 2


def flat_film(*tiles):
    return Film(len(tiles), lambda at: ChartGrid(((Sheet("", (("", (tiles[at],)),)),),)))


def test_an_mp4_is_converted_and_tagged_as_players_expect(tmp_path):
    green = Tile(np.tile([-1, 0.6, -0.1], (2, 2, 1)))
    saving.write_mp4(flat_film(green, green), ExportSettings(), "", tmp_path / "f.mp4", silent)
    as_player = "scale=in_color_matrix=bt709,format=rgb24"
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", tmp_path / "f.mp4", "-vf", as_player]
    told = subprocess.run([*command, "-frames:v", "1", tmp_path / "f.png"], capture_output=True)
    assert b"bt709" in told.stderr.partition(b"Stream mapping")[0]
    with Image.open(tmp_path / "f.png") as image:
        middle = image.getpixel((image.width // 2, image.height // 2))
    assert middle == pytest.approx(green.rgb(LIGHT)[0, 0].tolist(), abs=4)


def test_the_legend_of_pictures_is_centred_under_them():
    sheet = flat_film(Tile(np.zeros((2, 2)), mark="wrong")).chart_grid(0)
    figure = draw(sheet, ExportSettings())
    mark, name = figure.texts
    (swatch,) = figure.artists
    middle = (swatch.get_window_extent().x0 + name.get_window_extent().x1) / 2
    assert name.get_text() == "Unknown" and mark.get_text() == "✕"
    assert middle == pytest.approx(figure.bbox.width / 2, abs=8)


def test_a_films_legend_is_in_every_frame(tmp_path):
    values = np.ones((2, 2))
    film = flat_film(Tile(values), Tile(values, lit=np.eye(2)), Tile(-values))
    saving.write_gif(film, ExportSettings(), "", tmp_path / "f.gif", silent)
    with Image.open(tmp_path / "f.gif") as frames:
        for frame in ImageSequence.Iterator(frames):
            shown = {colour for _, colour in frame.convert("RGB").getcolors(2**24)}
            assert ImageColor.getrgb(LIGHT["orange"]) in shown


def through_a_gif(frames):
    pieces = saving.gif_bytes(map(Image.fromarray, frames), [80] * len(frames), "")
    with Image.open(io.BytesIO(b"".join(pieces))) as film:
        return np.array([frame.convert("RGB") for frame in ImageSequence.Iterator(film)], int)


def test_a_gif_of_few_colours_is_exact_and_keeps_a_frame_that_does_not_change():
    rng = np.random.default_rng(0)
    first = rng.integers(256, size=(200, 3), dtype="u1")[rng.integers(200, size=(30, 40))]
    second = first.copy()
    second[5:9, 7:20:2] = 1, 2, 3
    assert np.array_equal(through_a_gif(frames := [first, second, second, first]), frames)


def test_a_gif_is_written_while_its_frames_are_still_being_drawn():
    pictures = iter([Image.new("RGB", (8, 8), (level, 0, 0)) for level in range(50)])
    list(islice(saving.gif_bytes(pictures, [80] * 50, ""), 30))
    assert len(list(pictures)) > 40


@pytest.mark.parametrize("name", ["recall", "network", "plane", "crosstalk", "landscape"])
def test_a_frame_is_the_same_whichever_frames_came_before_it(name):
    style = ExportSettings(size="column")
    film = CATALOGUE[name].film(example("kosko"), silent)

    def last_of(frames):
        page = FilmPage(style.inches[0], 6, style, 80)
        for frame in frames:
            draw(film.chart_grid(frame), style, page)
            picture = page.finish_frame()
        return np.asarray(picture, int)

    last = film.frames - 1
    assert np.abs(last_of([0, last // 2, last - 1, last, last]) - last_of([last])).max() <= 2


def test_more_frames_need_no_more_page_sized_buffers():
    style = ExportSettings(size="column")
    film = CATALOGUE["landscape"].film(example("kosko"), silent)
    page = FilmPage(style.inches[0], 6, style, 80)

    def show(frames):
        for frame in frames:
            draw(film.chart_grid(frame), style, page)
            page.finish_frame()

    show([0, 0])
    with patch.object(RendererAgg, "__init__", side_effect=AssertionError("another buffer")):
        show([1, 1, film.frames - 1, film.frames - 1])


def test_a_gif_of_photographs_is_closer_than_pillows_median_cut():
    with Image.open(dataset("photographs") / "astronaut.png") as file:
        photograph = np.asarray(file.convert("RGB"), float)
    noise = np.random.default_rng(0).normal(0, 40, photograph.shape)
    frames = [np.clip(photograph + share * noise, 0, 255) for share in np.linspace(1, 0, 8)]
    frames = [np.pad(it, ((40, 40), (0, 0), (0, 0)), constant_values=255) for it in frames]
    ours = through_a_gif([frame.astype("u1") for frame in frames])[-1]
    peer = Image.fromarray(np.vstack(frames).astype("u1")).quantize(255)
    peer = np.asarray(peer.convert("RGB"))[-len(frames[0]) :]
    assert ((ours - frames[-1]) ** 2).mean() < ((peer - frames[-1]) ** 2).mean()
    assert ours[0].min() == 255


def test_colour_photographs_are_drawn_made_grey_and_listed(tmp_path):
    chart_grid = flat_film(Tile(np.tile([1, -0.5, -1], (2, 3, 1)))).chart_grid(0)
    for greyscale in (False, True):
        png = saving.still_bytes(chart_grid, ExportSettings(format="png", greyscale=greyscale))
        pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
        assert np.ptp(pixels, axis=2).max() == (0 if greyscale else 255)
    write_numbers(chart_grid, tmp_path / "c.csv")
    assert [row["green"] for row in rows_of(tmp_path / "c.csv")] == ["-0.5"] * 6
