"""The MAL workspace's cards for the network's constants, map layers and relevance settings."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from bamstudio.charts.mal.ground import FORCES
from bamstudio.gui.mal.editing import Editing
from bamstudio.gui.mal.folding import Folding
from bamstudio.gui.widgets.basics import (
    Card,
    Text,
    button,
    column,
    command,
    holder,
    row,
    scrolling,
    tooltip,
)
from bamstudio.gui.widgets.fields import Choice, Number, Switches, described
from bamstudio.gui.widgets.form import Form
from bamstudio.mal.presets import Preset, presets
from bamstudio.mal.relevance import RelevanceSettings
from bamstudio.patterns.strokes import MAX_GRID, MIN_GRID
from bamstudio.project.mal import MalState, Overlay

LAYERS: dict[Overlay, tuple[str, str]] = {
    "slopes": ("Slopes", "The way that each cell's eight slopes lead."),
    "grouping": (
        "Grouping G",
        "A square's side is G. A claim or a belief raises it on its letters.",
    ),
    "particles": ("Particles", "One for each ink cell. A pile is larger, and shows its mass."),
    "bonds": ("Bonds", "Between particles that began as neighbours; thicker when stretched."),
    "trails": ("Trails", "Where the particles have been."),
    "gf": (FORCES["gf"][0], "The pull of the slopes."),
    "rf": (FORCES["rf"][0], "Friction, which can cancel a pull but never reverse it."),
    "bf": (FORCES["bf"][0], "The pull of the bonds."),
    "sum": (FORCES["sum"][0], "GF + RF + BF. An arrow's length is the cube root of its force."),
}


class NetworkCard(Card):
    def __init__(self, editing: Editing) -> None:
        super().__init__("")
        self._editing = editing
        self.reset = command(self, "Reset the constants", self._reset, "restore")
        self.commands = [command(self, "Next preset", self._next, keys="W"), self.reset]
        self.body.addLayout(row(Text("Network", "heading"), None, button(self.reset)))
        self.preset = described(Choice(), "Preset", "The network as published, or one of ours. (W)")
        self.preset.edited.connect(self._choose)
        self._about = Text(role="muted", wrap=True)
        self.grid_size = described(
            Number(MIN_GRID, MAX_GRID, whole=True),
            "Grid size",
            "Cells a side. The letters and the input are redrawn.",
        )
        self.grid_size.edited.connect(self._resize)
        self._forms: dict[type[Preset], list[Form]] = {}
        self._form_layouts = column(), column(row(Text("Grid size"), self.grid_size))
        self.more = Folding("More", "More constants", holder(self._form_layouts[1]))
        parts = column(self._about, holder(self._form_layouts[0]), self.more, None)
        parts.setContentsMargins(0, 0, 3, 0)
        self.body.addWidget(self.preset)
        self.body.addWidget(scrolling(holder(parts)), 1)

    def show_state(self, state: MalState) -> None:
        held = state.held
        labels = {name: kind.label for name, kind in presets().items()}
        self.preset.offer((labels | {state.preset: held.label}).items())
        self.preset.show_value(state.preset)
        self.grid_size.show_value(state.size)
        self._about.setText(held.tip() if isinstance(held, Preset) else "")
        self.reset.setEnabled(isinstance(held, Preset) and held != type(held)())
        if isinstance(held, Preset) and type(held) not in self._forms:
            self._add_forms(type(held))
        for kind, forms in self._forms.items():
            for form in forms:
                form.setVisible(kind is type(held))
                if kind is type(held):
                    form.show_settings(held)

    def _add_forms(self, kind: type[Preset]) -> None:
        titled = (name for name, field in kind.model_fields.items() if field.title)
        rest = [name for name in titled if name not in {"without", *kind.main_settings}]
        self._forms[kind] = []
        for names, layout in zip((kind.main_settings, rest), self._form_layouts, strict=True):
            if names:
                self._forms[kind].append(form := Form(kind, names))
                form.edited.connect(self._change)
                layout.addWidget(form)
        previous: QWidget = self.preset  # a form that is made late would come last under Tab
        for part in (self._form_layouts[0].parentWidget(), self.more):
            for widget in part.findChildren(QWidget) if part else ():
                if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
                    QWidget.setTabOrder(previous, widget)
                    previous = widget

    def _choose(self, preset: str) -> None:
        self._editing.apply("Change the preset", lambda state: state.choosing(preset), play=True)

    def _next(self) -> None:
        names, now = list(presets()), self._editing.state.preset
        self._choose(names[(names.index(now) + 1) % len(names) if now in names else 0])

    def _change(self, constants: Preset, title: str) -> None:
        self._editing.apply(f"Change {title[0].lower()}{title[1:]}", lambda s: s.using(constants))

    def _reset(self) -> None:
        self._editing.apply(
            "Reset the constants", lambda state: state.using(type(state.constants)())
        )

    def _resize(self, size: int) -> None:
        self._editing.apply("Resize the grid", lambda state: state.resized(size))


class LayersCard(Card):
    def __init__(self, editing: Editing) -> None:
        self.switches = Switches((layer, label) for layer, (label, _) in LAYERS.items())
        self.folding = Folding("Layers of the map", "Layers of the map", self.switches)
        super().__init__("", self.folding)
        self._editing = editing
        self.switches.edited.connect(self._show)
        self.toggles = {}
        for key, (layer, (label, tip)) in enumerate(LAYERS.items(), 1):
            toggle = partial(self._toggle, layer)
            self.toggles[layer] = command(self, label, toggle, keys=str(key), checkable=True)
            self.switches.boxes[layer].setToolTip(tooltip(f"{tip} ({key})"))

    def show_state(self, state: MalState) -> None:
        self.switches.show_value(state.layers)
        for layer, action in self.toggles.items():
            action.setChecked(layer in state.layers)

    def _show(self, layers: tuple[Overlay, ...]) -> None:
        self._editing.set("Switch a layer", layers=layers)

    def _toggle(self, layer: Overlay) -> None:
        shown = self._editing.state.layers
        self._show(tuple(other for other in LAYERS if (other in shown) != (other == layer)))


class RelevanceCard(Card):
    def __init__(self, editing: Editing) -> None:
        self.form = Form(RelevanceSettings)
        super().__init__("Relevance", self.form)
        self.form.edited.connect(lambda new, _: editing.set("Change the images", relevance=new))

    def show_state(self, state: MalState) -> None:
        self.form.show_settings(state.relevance)
