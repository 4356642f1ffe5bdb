"""The Basins workspace, which shows the basins of attraction of the project's memory."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt

from bamstudio.charts.basins.figures import (
    STANDING_APART,
    VIEWS,
    BasinScene,
    refusal,
    scene_of,
    view_of,
)
from bamstudio.charts.basins.terrain import outcome_name
from bamstudio.charts.data import Plot, Table
from bamstudio.charts.recall.pictures import pattern_tile
from bamstudio.core.arrays import Array
from bamstudio.gui.basins.options import BasinOptions
from bamstudio.gui.document import Document
from bamstudio.gui.model_panel import ModelPanel
from bamstudio.gui.widgets.basics import Card, ElidedLabel, row
from bamstudio.gui.widgets.chart_grid_view import ChartGridView
from bamstudio.gui.widgets.gesture import gesture
from bamstudio.gui.widgets.menus import next_tab, tab_bar
from bamstudio.gui.widgets.transport import Transport
from bamstudio.gui.workspace import Workspace
from bamstudio.memories.basins.states import by_layer
from bamstudio.memories.trace import other
from bamstudio.project.document import Project

_CANCELLED = "Cancelled. Change anything to start again"
_GRAB = {"line": 0.025, "playground": 0.08, "states": 0.1}  # how near a press must be


class BasinsWorkspace(Workspace):
    transport: Transport

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.scene: BasinScene | None = None
        self._scene_model = document.project.model  # the model that `scene` was made with
        self._layout: object = None  # the view, the cued side and the shapes that it shows
        self._dragging: int | None = None  # a memory on the line or the plane
        self._queue = self.queue("Recalling from every cue", self._show_scene)
        self.tabs = tab_bar("View", list(VIEWS.values()))
        self.summary = ElidedLabel("muted", alignment=Qt.AlignmentFlag.AlignRight)
        self.chart_grid = ChartGridView("Basins")
        self.options, self.model = BasinOptions(document), ModelPanel(document)
        self.transport = Transport(noun="Step")
        stage = Card("", row(self.tabs, self.summary), (self.chart_grid, 1))
        self.arrange(self.model.beneath(self.options), stage, [272, 988])
        settings = *self.model.commands, None, *self.options.commands
        self.commands = [next_tab(self.tabs), None, *settings]

        self.tabs.currentChanged.connect(self._choose_view)
        self._queue.partial.connect(self._show_scene)
        self._queue.failed.connect(self._show_nothing)
        self._queue.stopped.connect(partial(self._show_nothing, _CANCELLED))
        self._queue.still_busy.connect(self._drop_other_model)
        self.transport.moved.connect(self._show_frame)
        self.chart_grid.pressed.connect(self._press)
        self.chart_grid.dragged.connect(self._drag)
        self.chart_grid.hovered.connect(self._hover)
        self.chart_grid.picked.connect(self._pick)

    def refresh(self, project: Project) -> None:
        view = view_of(project)
        with QSignalBlocker(self.tabs):
            for index, it in enumerate(VIEWS):
                # Qt forgets to lay the tabs out again after a call that changes nothing.
                if (applies := not refusal(project, it)) != self.tabs.isTabVisible(index):
                    self.tabs.setTabVisible(index, applies)
            self.tabs.setCurrentIndex(list(VIEWS).index(view))
        self.options.show_options(project)
        self.model.show_model(project.model)
        self.model.setEnabled(view not in STANDING_APART)
        self.model.setVisible(view not in STANDING_APART)
        self.summary.say("" if view in STANDING_APART else self.model.summary())
        state = project.basins.replace(view=view, step=None)
        inputs = state, project.pairs, project.model, project.cue
        # An old picture stays until the new one comes, unless a click on it would give no cue.
        pairs = project.pairs
        layout = view, project.cue.side, project.model.sides, pairs.x.shape, pairs.y.shape
        if self.just_opened or self._queue.inputs is None or layout != self._layout:
            self.just_opened, self._layout = False, layout
            self._queue.cancel()
            self._show_nothing("Working")
        is_shown = self.scene and inputs == self._queue.inputs
        if is_shown and self._playhead(self.transport.last) != self.transport.frame:
            self.transport.go_to(self._playhead(self.transport.last))
        self._queue.when_free(partial(self._queue.update, inputs, partial(scene_of, project)))

    def _playhead(self, last: int) -> int:
        step = self.document.project.basins.step
        return last if step is None else min(step, last)

    def _choose_view(self, index: int) -> None:
        self.document.look("basins", view=list(VIEWS)[index], step=None)

    def _show_scene(self, scene: object) -> None:
        if isinstance(scene, BasinScene):
            is_held = self.scene is None and self.document.project.basins.step is not None
            self.scene, self._scene_model = scene, self._queue.inputs[2]
            if scene.model:
                self.model.show_fitted(self._scene_model, scene.model)
                self.summary.say(self.model.summary())
            is_sampled = scene.view == "census" and not scene.result.tried_all
            self.options.forms["census"].show_field("samples", is_sampled)
            steps = scene.film.frames - 1
            seconds = 0.03 if scene.view == "line" else min(0.6, 8 / (steps + 1))
            replay = scene.view == "line" and not is_held
            start = None if replay else self._playhead(steps)
            self.transport.load(np.full(steps, seconds), replay=replay, start=start)
            self.transport.setVisible(steps > 0 or scene.view in STANDING_APART)

    def _show_frame(self, frame: int) -> None:
        if self.scene:
            if frame != self._playhead(last := self.transport.last):
                self.document.keep_place("basins", step=frame if frame < last else None)
            grid = self.scene.film.chart_grid(frame)
            if self.scene.view == "map" and isinstance(plot := grid.charts[0], Plot):
                grid = replace(grid, rows=((replace(plot, square=False),),))  # it fills the stage
            self.chart_grid.show_chart_grid(grid)

    def _drop_other_model(self) -> None:
        is_other = self._scene_model != self.document.project.model
        if self.scene and self.scene.model and is_other and not gesture.current:
            self._show_nothing("Working")

    def _show_nothing(self, message: str) -> None:
        self.scene = None
        self.transport.clear()
        self.transport.hide()
        self.chart_grid.show_message(f"{message}…" if message == "Working" else f"{message}.")
        self.options.show_cue(None, "")

    def _hover(self, chart: int, x: float, y: float) -> None:
        if (scene := self.scene) and scene.memory and scene.view == "map":
            terrain, names, project = scene.result, scene.memory.names, self.document.project
            cell, side = terrain.cell_at(x, y), project.cue.side
            ending = outcome_name(terrain.endings[cell], terrain.pairs[cell], names, terrain.blends)
            values = terrain.cue(*cell).reshape(scene.memory.layers[side].shape)
            self.options.show_cue(pattern_tile(project.pairs, side, values), f"Ends: {ending}")

    def _press(self, chart: int, x: float, y: float) -> None:
        scene, project = self.scene, self.document.project
        if scene and scene.view == "map":
            self._recall_from(scene.result.cue(*scene.result.cell_at(x, y)))
        elif scene and scene.view == "states":
            plot = scene.film.chart_grid(0).charts[0]
            assert isinstance(plot, Plot)
            labels = plot.labels[: len(scene.result.states)]
            gaps = np.array([np.hypot(it.x - x, 2 * (it.y - y)) for it in labels])
            if gaps.min() < _GRAB["states"]:
                self._recall_from(scene.result.states[gaps.argmin()], "basins")
        elif scene and scene.view == "flow":
            self._drag(chart, x, y)
        elif scene and scene.view in STANDING_APART and chart == 0:
            memories = np.c_[list(getattr(project.basins, scene.view).memories)]
            gaps = np.linalg.norm(memories - (x, y)[: memories.shape[1]], axis=1)
            self._dragging = int(gaps.argmin()) if gaps.min() < _GRAB[scene.view] else None
            if self._dragging is None:
                self._drag(chart, x, y)

    def _drag(self, chart: int, x: float, y: float) -> None:
        basins = self.document.project.basins
        if self.scene and self.scene.view == "flow":
            self._recall_from(np.clip((x, y), -1, 1).round(3), "basins")
        if basins.view not in STANDING_APART or chart:
            return
        is_line, settings = basins.view == "line", getattr(basins, basins.view)
        place = round(min(max(x, 0), 1), 3) if is_line else np.clip((x, y), -1, 1).round(3).tolist()
        if self._dragging is not None:
            memories = list(settings.memories)
            memories[self._dragging : self._dragging + 1] = [place]
            self.options.change(basins.view, settings.replace(memories=memories), "Move a memory")
        elif is_line:
            self.options.change("line", settings.replace(ball=place), "Drop the ball")
        else:
            self.options.change("playground", settings.replace(cue=place), "Move the cue")

    def _pick(self, chart: int, row: int, column: int) -> None:
        """Recall from the state in a row of a table, or from a cue of a pictured attractor."""
        if self.scene and self.scene.view == "states":
            self._recall_from(self.scene.result.states[row], "basins")
        elif self.scene and self.scene.view == "census":
            census, charts = self.scene.result, self.scene.film.chart_grid(0).charts
            index = row if isinstance(charts[chart], Table) else column
            self._recall_from((census.attractors + census.cycles)[index].cue)

    def _recall_from(self, values: Array, workspace: str = "recall") -> None:
        """Make a flat state the cue: that of the cued layer, or of both with x first."""
        assert self.scene and self.scene.memory
        memory, cue, partner = self.scene.memory, self.document.project.cue, None
        if len(values) > memory.layers[cue.side].units:
            layers, side = by_layer(memory, values), other(cue.side)
            values, partner = layers[cue.side], layers[side].reshape(memory.layers[side].shape)
        cue = cue.showing(cue.side, values.reshape(memory.layers[cue.side].shape))
        clamp = None if self.scene.view == "map" else cue.clamp  # the map's runs hold no unit
        cue = cue.replace(other=partner, clamp=clamp)
        self.document.edit("Recall from this cue", cue=cue, workspace=workspace)
