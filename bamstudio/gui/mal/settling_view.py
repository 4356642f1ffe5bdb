"""One run at the playhead: the map, the forces, the answer, and any particle's turn."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal

from bamstudio.charts.data import Plot, shortened
from bamstudio.charts.mal import settling as charts
from bamstudio.charts.mal.scene import LandscapeScene
from bamstudio.charts.mal.turn import force_diagram
from bamstudio.core.arrays import Array
from bamstudio.gui.mal.editing import Editing
from bamstudio.gui.mal.map_stage import MapStage
from bamstudio.gui.widgets.basics import Line, Text, button, column, command, holder, row, tooltip
from bamstudio.gui.widgets.fields import Choice, described
from bamstudio.gui.widgets.plot_view import PlotView
from bamstudio.mal.run import Frame, Run
from bamstudio.project.mal import MalState
from bamstudio.results.mal import Settling


class SettlingView(MapStage):
    sought = Signal(float)  # a position, for the playhead

    def __init__(self, editing: Editing) -> None:
        super().__init__("Landscape")
        self._editing = editing
        self.settling: Settling | None = None
        self.scene: LandscapeScene | None = None
        self.chosen: int | None = None
        self._position = 0.0
        self._layers: tuple[str, ...] = ()
        self._force_plot = Plot()
        self._answer_rows: list[Array] = []  # the stored letters in each row of bars
        self._drawn: tuple[object, ...] = ()  # what the parts that do not glide were drawn for

        self.verdict = Line("verdict", alignment=Qt.AlignmentFlag.AlignLeft)
        self.claim = described(
            Choice(), "Claimed letter", "Claim a letter, and see how well the input fits it. (C)"
        )
        self.claim.edited.connect(self._claim)
        self.head.addWidget(self.verdict, 1)
        self.head.addLayout(row(Text("Verify a claim", "muted"), self.claim))

        self.map.setToolTip(tooltip("Click a particle to see why it moves or stays."))
        self.map.pressed.connect(self._pick)
        self.forces = PlotView("Force, β and moves")
        self.forces.setToolTip(tooltip("Click or drag to go to a sweep."))
        for signal in (self.forces.pressed, self.forces.dragged):
            signal.connect(self._seek)
        self.answers = [PlotView("The answer"), PlotView("The answer, continued")]
        for line, view in enumerate(self.answers):
            view.setToolTip(tooltip("Click a letter to claim it and watch its trial."))
            view.pressed.connect(lambda x, y, line=line: self._claim_bar(line, x))
        for view in (self.map, self.forces, *self.answers):
            view.canvas.setCursor(Qt.CursorShape.PointingHandCursor)

        self.let_go = command(self, "Close the particle's forces", self._let_go, "close", "X")
        self._whose_turn, self.diagram = Text(role="heading"), PlotView("Force diagram")
        self.inspector = holder(
            column(row(self._whose_turn, None, button(self.let_go)), self.diagram, spacing=0)
        )
        for part, share in zip(
            (self.forces, *self.answers, self.inspector), (5, 5, 3, 6), strict=True
        ):
            self.beside.addWidget(part, share)
        self.claim_commands = [
            command(self, "Claim the next letter", self._claim_next, keys="C"),
            command(self, "Drop the claim", lambda: self._claim(None), keys="Shift+C"),
        ]
        self.pick_commands = [
            command(self, "Inspect the next particle to move", self._pick_mover, keys="M"),
            command(self, "Inspect the next particle", lambda: self._pick_next(1), keys="I"),
            command(self, "Inspect the one before", lambda: self._pick_next(-1), keys="Shift+I"),
        ]

    def show_state(self, state: MalState) -> None:
        names = dict.fromkeys(state.letters.names[row] for row in state.letters.active())
        self.claim.offer([(None, "None"), *((name, shortened(name, 24)) for name in names)])
        self.claim.show_value(state.claimed)
        self._layers = state.layers

    def load(self, settling: Settling, scene: LandscapeScene) -> None:
        """Take a new run. The playhead then says which moment to draw."""
        if self.scene and not np.array_equal(self.scene.run.image, scene.run.image):
            self.chosen = None
        self.settling, self.scene = settling, scene
        self._force_plot = charts.force_plot(scene.run)
        self.verdict.say(*charts.headline(settling))

    def redraw(self) -> None:
        self._drawn = ()
        self.show_position(self._position)

    def show_position(self, position: float) -> None:
        if self.scene is None or self.settling is None:
            return
        scene, self._position = self.scene, min(position, self.scene.last)
        cell, text = self.cell_pixels(len(scene.run.image)), self.font().pixelSize()
        self.map.show_plot(scene.plot(self._position, self._layers, cell, text, self.chosen))
        if (drawn := (scene, self.chosen, int(self._position))) != self._drawn:
            afresh, self._drawn = drawn[:2] != self._drawn[:2], drawn
            self._show_frame(self.settling, scene, int(self._position), afresh)

    def _show_frame(
        self, settling: Settling, scene: LandscapeScene, index: int, afresh: bool
    ) -> None:
        run, frame = scene.run, scene.frame(index)
        self.forces.show_plot(charts.at_sweep(self._force_plot, scene.sweeps_at(index)))
        self.inspector.setVisible(self.chosen is not None)
        self.let_go.setEnabled(self.chosen is not None)
        if afresh or run.scores is None:  # scores hold for the whole run
            self._show_answer(run, frame)
        if self.chosen is not None:
            turn = run.explain(self.chosen, index, scene.by)
            x, y = turn.position
            self._whose_turn.setText(f"Particle {self.chosen + 1}, at column {x}, row {y}")
            self.diagram.show_plot(force_diagram(turn))
            self.caption.say(f"Particle {self.chosen + 1}: i{turn.sentence[1:]}")
        elif run.answer is None:
            self.caption.say(f"{run.warning} Draw on the pad, or press N for a variation.")
        elif index < scene.last:
            self.caption.say(f"{charts.frame_text(run, frame)} Click a particle to see why.")
        else:
            self.caption.say(charts.reading(settling))

    def _show_answer(self, run: Run, frame: Frame) -> None:
        """Its bars give way to a chosen particle's forces."""
        self._answer_rows = [] if self.chosen is not None else self._rows(charts.shown_letters(run))
        self.beside.setStretch(1, 4 if len(self._answer_rows) > 1 else 5)
        for line, view in enumerate(self.answers):
            view.setVisible(line < len(self._answer_rows))
        for line, letters in enumerate(self._answer_rows):
            if run.scores is None:
                plot = charts.distance_plot(run, letters, frame)
            else:
                plot = charts.score_plot(run, letters)
            plot = replace(plot, x_label="", y_label="")
            self.answers[line].show_plot(_continued(plot) if line else plot)

    def _rows(self, letters: Array) -> list[Array]:
        """Two rows of bars, if one would have no room to name every letter."""
        each = self.fontMetrics().horizontalAdvance("W") + 5
        fits = len(letters) * each < self.side.width() - 5 * self.fontMetrics().height()
        return np.array_split(letters, 1 if fits or len(letters) < 8 else 2)

    def _seek(self, x: float) -> None:
        if self.scene:
            self.sought.emit(self.scene.position_at(x - 0.5))

    def _choose(self, particle: int | None) -> None:
        self.chosen = particle
        self.show_position(self._position)

    def _let_go(self) -> None:
        self._choose(None)

    def _pick(self, x: float, y: float) -> None:
        """A second click on a pile takes its next particle, and a click on bare ground none."""
        if self.scene:
            near = self.scene.run.particles_near(x, y, self._position, self.scene.by).tolist()
            place = near.index(self.chosen) + 1 if self.chosen in near else 0
            self._choose(near[place % len(near)] if near else None)

    def _pick_next(self, way: int) -> None:
        if self.scene and (count := len(self.scene.run.start)):
            self._choose(0 if self.chosen is None else (self.chosen + way) % count)

    def _pick_mover(self) -> None:
        """At the end no particle moves next, so the last to have moved will do."""
        if self.scene and len(movers := self.scene.run.moves.particle):
            mover = self.scene.frame(int(self._position)).mover
            self._choose(int(movers[-1]) if mover is None else mover)

    def _claim(self, name: str | None) -> None:
        text = "Drop the claim" if name is None else "Claim a letter"
        self._editing.set(text, play=True, claim=name)

    def _claim_next(self) -> None:
        names, claimed = self.claim.values, self._editing.state.claimed
        if claimed in names:
            self._claim(names[(names.index(claimed) + 1) % len(names)])

    def _claim_bar(self, line: int, x: float) -> None:
        """A second click drops the claim."""
        if self.scene and line < len(self._answer_rows):
            letters = self._answer_rows[line]
            name = self.scene.run.labels[letters[np.clip(round(x), 0, len(letters) - 1)]]
            self._claim(None if name == self._editing.state.claimed else name)


def _continued(plot: Plot) -> Plot:
    """Without the title and the legend, which the row above has."""
    series = tuple(replace(series, name="") for series in plot.series)
    return replace(
        plot, title="", series=series, bars=tuple(replace(b, name="") for b in plot.bars)
    )
