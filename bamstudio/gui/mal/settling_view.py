"""The view that replays a MAL run: the map, a particle's forces or the pen pad, and the answer."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal

from bamstudio.charts.data import Plot, shortened
from bamstudio.charts.mal import settling as charts
from bamstudio.charts.mal.ground import FORCES
from bamstudio.charts.mal.scene import LandscapeScene
from bamstudio.charts.mal.turn import force_diagram
from bamstudio.gui.mal.editing import Editing
from bamstudio.gui.mal.force_switches import ForceSwitches
from bamstudio.gui.mal.map_stage import MapStage
from bamstudio.gui.mal.navigation import Navigation
from bamstudio.gui.mal.writing import WritingPanel
from bamstudio.gui.widgets.basics import (
    ElidedLabel,
    button,
    column,
    command,
    holder,
    row,
    tab_bar,
    tooltip,
)
from bamstudio.gui.widgets.fields import Choice, described
from bamstudio.gui.widgets.plot_view import PlotView
from bamstudio.mal.preset import Preset
from bamstudio.mal.run import Frame, Run
from bamstudio.project.mal import MalState
from bamstudio.results.mal import Settling

_LEFT = Qt.AlignmentFlag.AlignLeft
_DRAFT_PIXELS, _MAX_PIXELS = 400, 800  # the tilted ground is coarser while it is dragged


class SettlingView(MapStage):
    """The view that replays one MAL run, and explains the forces on one marked particle."""

    sought = Signal(float)  # a position, for the playhead

    def __init__(self, editing: Editing) -> None:
        super().__init__("Landscape")
        self._editing = editing
        self.settling: Settling | None = None
        self.scene: LandscapeScene | None = None
        self.chosen: int | None = None
        self._position = 0.0
        self._layers: tuple[str, ...] = ()
        self._writing = False
        self._force_plot = Plot()
        self._bar_names: list[str] = []
        self._drawn: tuple[object, ...] = ()  # the scene, particle and frame last charted
        self._paused_at: int | None = None  # the frame at which the opening run paused itself

        self.navigation = Navigation(self.map, editing, lambda: editing.state.size)
        self.navigation.moved.connect(lambda: self.show_position(self._position))
        self.verdict = ElidedLabel("verdict", alignment=_LEFT)
        self.claim = described(
            Choice(), "Claimed letter", "Claim a letter, and see how well the input fits it. (C)"
        )
        self.claim.edited.connect(self._claim)
        self._follow = button(self.navigation.follow, "Follow")
        self.head.addWidget(self.verdict, 1)
        tools = button(self.navigation.tilt, "Tilt"), self._follow, button(self.navigation.whole)
        self.head.addLayout(row(*tools, self.claim, spacing=4))

        tip = "Click a particle to see why it moves. The wheel zooms, and dragging pans or turns."
        self.map.setToolTip(tooltip(tip))
        self.map.clicked.connect(self._pick)
        self.forces, self.answer = PlotView("Force, β and moves"), PlotView("The answer")
        self.forces.setToolTip(tooltip("Click or drag to go to a sweep."))
        for signal in (self.forces.pressed, self.forces.dragged):
            signal.connect(self._seek)
        self.answer.setToolTip(tooltip("Click a letter to claim it and watch its trial."))
        self.answer.pressed.connect(self._claim_bar)
        for view in (self.map, self.forces, self.answer):
            view.canvas.setCursor(Qt.CursorShape.PointingHandCursor)
        self.chart_tabs = tab_bar("Chart", ["Answer", "Force by sweep"])
        self.chart_tabs.currentChanged.connect(self.redraw)

        self.switches, self.writing = ForceSwitches(editing), WritingPanel(editing)
        self.let_go = command(self, "Let go of the particle", self._deselect, "close", "X")
        self._let_go_button = button(self.let_go)
        self._diagram_title = ElidedLabel("heading", alignment=_LEFT)
        self.diagram = PlotView("Force diagram")
        self.diagram.keyed = False
        self.inspector = holder(
            column(row(self._diagram_title, self._let_go_button), self.diagram, spacing=0)
        )
        bars = holder(column(self.chart_tabs, self.answer, self.forces, spacing=2))
        for part, share in ((self.switches, 0), (self.inspector, 6), (self.writing, 10), (bars, 5)):
            self.beside.addWidget(part, share)
        self.forces.hide()
        self.claim_commands = [
            command(self, "Claim the next letter", self._claim_next, keys="C"),
            command(self, "Drop the claim", lambda: self._claim(None), keys="Shift+C"),
        ]
        self.pick_commands = [
            command(self, "Inspect the next particle to move", self._pick_mover, keys="M"),
            command(self, "Inspect the next particle", lambda: self._pick_next(1), keys="I"),
            command(self, "Inspect the one before", lambda: self._pick_next(-1), keys="Shift+I"),
        ]

    @property
    def marked(self) -> int | None:
        if self.chosen is not None or self._writing or not self.scene:
            return self.chosen
        if self.scene.clearest_turn:
            return self.scene.clearest_turn[0]
        return 0 if len(self.scene.run.start) else None

    def show_state(self, state: MalState) -> None:
        names = dict.fromkeys(state.letters.names[row] for row in state.letters.active())
        claims = ((name, f"Claim {shortened(name, 24)}") for name in names)
        self.claim.offer([(None, "No claim"), *claims])
        self.claim.show_value(state.claimed)
        self._layers, self._writing = state.layers, state.view == "writing"
        self.navigation.show_camera(state.camera)
        self.writing.show_state(state)
        if isinstance(state.held, Preset):
            self.switches.show_preset(state.held)
        self.writing.setVisible(self._writing)
        for part in (self.switches, self.inspector, self.chart_tabs, self._follow):
            part.setVisible(not self._writing)
        # The switches already serve as the legend for the three forces.
        three = [name for name, _ in FORCES.values()][:3]
        self.map.unkeyed = {
            "Particles",
            *(("Bonds", "Stretched bonds") if self._writing else three),
        }

    def load(self, settling: Settling, scene: LandscapeScene) -> None:
        """Store a new run and show its verdict. `show_position` draws its frames."""
        if self.scene and not np.array_equal(self.scene.run.image, scene.run.image):
            self.chosen = None
        self.settling, self.scene, self._paused_at = settling, scene, None
        self._force_plot = charts.force_plot(scene.run)
        self.verdict.say(*charts.headline(settling))

    def hold_at(self, frame: int) -> None:
        """Redraw with a caption that explains the map, for a run paused at this frame."""
        self._paused_at = frame
        self.redraw()

    def redraw(self) -> None:
        self._drawn = ()
        self.show_position(self._position)

    def show_position(self, position: float) -> None:
        if self.scene is None or self.settling is None:
            return
        scene, self._position, marked = self.scene, min(position, self.scene.last), self.marked
        if marked is not None and self.navigation.follow.isChecked():
            self.navigation.centre_on(*scene.places(self._position, self.navigation.camera)[marked])
        cell, text = self.cell_pixels(len(scene.run.image)), self.font().pixelSize()
        camera = self.navigation.camera
        finest = _DRAFT_PIXELS if self.navigation.dragging else _MAX_PIXELS
        pixels = int(np.clip(cell * len(scene.run.image) * camera.zoom, _DRAFT_PIXELS, finest))
        looks = marked, camera, pixels
        self.map.show_plot(scene.plot(self._position, self._layers, cell, text, *looks))
        if (drawn := (scene, self.chosen, int(self._position))) != self._drawn:
            self._drawn = drawn
            self._show_frame(self.settling, scene, int(self._position))

    def _show_frame(self, settling: Settling, scene: LandscapeScene, index: int) -> None:
        run, frame = scene.run, scene.frame(index)
        by_sweep = self.chart_tabs.currentIndex() == 1 and not self._writing
        self.forces.setVisible(by_sweep)
        self.answer.setVisible(not by_sweep)
        if by_sweep:
            plot = charts.at_sweep(self._force_plot, scene.sweeps_at(index))
            self.forces.show_plot(replace(plot, title="", x_label="", y_label=""))
        else:
            self._show_answer(run, frame)
        self.let_go.setEnabled(self.chosen is not None)
        self._let_go_button.setVisible(self.chosen is not None)
        why = self._show_forces(scene, index)
        if index != self._paused_at:
            self._paused_at = None
        if self.chosen is not None:
            self.caption.say(why)
        elif run.answer is None:
            advice = "Write on the pad" if self._writing else "Draw, or press N for a variation"
            self.caption.say(f"{run.warning} {advice}.")
        elif self._paused_at is not None:
            self.caption.say(
                "Each dot is a particle of ink, and the valleys are the stored letters. To move, "
                "its forces, laid tip to tail, must pass the threshold. Press Space to play on."
            )
        elif index < scene.last:
            self.caption.say(f"{charts.frame_text(run, frame)} Click a particle to see why.")
        else:
            self.caption.say(charts.reading(settling))

    def _show_forces(self, scene: LandscapeScene, index: int) -> str:
        """Draw the marked particle's forces, and return a sentence that says how it moves."""
        if (particle := self.marked) is None:
            self._diagram_title.say("")
            self.diagram.show_plot(None)
            return ""
        if self.chosen is None and index == scene.last and scene.clearest_turn:
            turn = scene.run.explain(*scene.clearest_turn, "sweep")
        else:
            turn = scene.run.explain(particle, index, scene.by)
        self._diagram_title.say(f"Ringed particle's forces, sweep {turn.sweep + 1}")
        self.diagram.show_plot(force_diagram(turn))
        x, y = turn.position + 1
        return f"Particle {particle + 1}, at column {x}, row {y}: i{turn.sentence[1:]}"

    def _show_answer(self, run: Run, frame: Frame) -> None:
        """Plot the scores of the best-matching letters, as many as there is room to label."""
        metrics = self.fontMetrics()
        room = (self.side.width() - 3 * metrics.height()) // (metrics.horizontalAdvance("W") + 5)
        most = int(np.clip(room, 2, charts.MOST_LETTERS_SHOWN))
        plot, self._bar_names = charts.answer_plot(run, frame, most)
        self.answer.show_plot(replace(plot, x_label="", y_label=""))

    def _seek(self, x: float) -> None:
        if self.scene:
            self.sought.emit(self.scene.position_at(x - 0.5))

    def _choose(self, particle: int | None) -> None:
        self.chosen = particle
        self.show_position(self._position)

    def _deselect(self) -> None:
        self._choose(None)

    def _pick(self, x: float, y: float) -> None:
        """Select the particle at a click, if any. Repeated clicks cycle through a pile."""
        if self.scene:
            gaps = np.hypot(*(self.scene.places(self._position, self.navigation.camera) - (x, y)).T)
            near = np.flatnonzero(gaps <= gaps.min(initial=1)).tolist()
            place = near.index(self.chosen) + 1 if self.chosen in near else 0
            self._choose(near[place % len(near)] if near else None)

    def _pick_next(self, direction: int) -> None:
        if self.scene and (count := len(self.scene.run.start)):
            self._choose(0 if self.chosen is None else (self.chosen + direction) % count)

    def _pick_mover(self) -> None:
        """Select the next particle to move or, at the end of the run, the last that moved."""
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

    def _claim_bar(self, x: float) -> None:
        """Claim that the input is the clicked bar's letter, or drop that claim if it is set."""
        if names := self._bar_names:
            name = names[np.clip(round(x), 0, len(names) - 1)]
            self._claim(None if name == self._editing.state.claimed else name)
