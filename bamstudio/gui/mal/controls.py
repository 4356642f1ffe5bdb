"""The cards on the right: the network's constants, the layers of the map, and relevance."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from bamstudio.charts.mal.ground import FORCES
from bamstudio.gui.mal.editing import Editing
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
from bamstudio.mal.presets import PRESETS, Preset
from bamstudio.mal.relevance import RelevanceSettings
from bamstudio.patterns.strokes import MAX_GRID, MIN_GRID
from bamstudio.project.mal import MalState, Overlay

_MAIN = {
    "paper": ("alpha", "beta", "beta_decay", "gamma", "kappa", "phi", "delta"),
    "elastic": ("stiffness", "rounds", "friction", "reach", "poor_score"),
}
_PRESETS = {"paper": "paper: as published", "elastic": "elastic: our extension"}
_ABOUT = {
    "paper": "All letters share one landscape.",
    "elastic": "Not the paper's: the input is tried on each letter's own landscape, "
    "and the lowest score wins.",
}
LAYERS: dict[Overlay, tuple[str, str]] = {
    "slopes": ("Slopes", "The way that each cell's eight slopes lead."),
    "grouping": ("Grouping G", "A square's side is G. A claim raises it around its letter."),
    "particles": ("Particles", "One for each ink cell. A pile is larger, and shows its mass."),
    "bonds": ("Bonds", "Between particles that began as neighbours; thicker when stretched."),
    "trails": ("Trails", "Where the particles have been."),
    "gf": (FORCES["gf"][0], "The pull of the slopes."),
    "rf": (FORCES["rf"][0], "Friction, which can cancel a pull but never reverse it."),
    "bf": (FORCES["bf"][0], "The pull of the bonds."),
    "sum": (FORCES["sum"][0], "GF + RF + BF. An arrow's length is the square root of its force."),
}


class NetworkCard(Card):
    def __init__(self, editing: Editing) -> None:
        super().__init__("")
        self._editing = editing
        self.reset = command(self, "Reset the constants", self._reset, "restore")
        self.commands = [command(self, "Switch the preset", self._switch, keys="W"), self.reset]
        self.body.addLayout(row(Text("Network", "heading"), None, button(self.reset)))
        self.preset = described(
            Choice(_PRESETS.items()), "Preset", "The network as published, or our extension. (W)"
        )
        self.preset.edited.connect(self._choose)
        self._about = Text(role="muted", wrap=True)
        self.main = {name: Form(kind, _MAIN[name]) for name, kind in PRESETS.items()}
        self.more = described(
            QCheckBox("More constants"), "More constants", "The grid's size, and rarer constants."
        )
        self.more.toggled.connect(lambda: self.show_state(editing.state))
        self.grid_size = described(
            Number(MIN_GRID, MAX_GRID, whole=True),
            "Grid size",
            "Cells a side. The letters and the input are redrawn.",
        )
        self.grid_size.edited.connect(self._resize)
        self._sizing = holder(row(Text("Grid size"), self.grid_size))
        self.rest = {
            name: Form(kind, [f for f in kind.model_fields if f not in {"kind", *_MAIN[name]}])
            for name, kind in PRESETS.items()
        }
        for form in (*self.main.values(), *self.rest.values()):
            form.edited.connect(self._change)
        parts = column(
            self._about, *self.main.values(), self.more, self._sizing, *self.rest.values(), None
        )
        parts.setContentsMargins(0, 0, 3, 0)
        self.body.addWidget(self.preset)
        self.body.addWidget(scrolling(holder(parts)), 1)

    def show_state(self, state: MalState) -> None:
        self.preset.show_value(state.preset)
        self._about.setText(_ABOUT[state.preset])
        self.grid_size.show_value(state.size)
        self._sizing.setVisible(self.more.isChecked())
        self.reset.setEnabled(state.constants != PRESETS[state.preset]())
        for forms, shown in ((self.main, True), (self.rest, self.more.isChecked())):
            for name, form in forms.items():
                form.show_settings(getattr(state, name))
                form.setVisible(shown and name == state.preset)

    def _choose(self, preset: str) -> None:
        self._editing.set("Change the preset", play=True, preset=preset)

    def _switch(self) -> None:
        self._choose("elastic" if self._editing.state.preset == "paper" else "paper")

    def _change(self, constants: Preset, title: str) -> None:
        self._editing.set(
            f"Change {title[0].lower()}{title[1:]}", False, **{constants.kind: constants}
        )

    def _reset(self) -> None:
        preset = self._editing.state.preset
        self._editing.set("Reset the constants", False, **{preset: PRESETS[preset]()})

    def _resize(self, size: int) -> None:
        self._editing.apply("Resize the grid", lambda state: state.resized(size))


class LayersCard(Card):
    def __init__(self, editing: Editing) -> None:
        self.switches = Switches((layer, label) for layer, (label, _) in LAYERS.items())
        super().__init__("Layers", self.switches)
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
        for part in (self.toggles["grouping"], self.switches.boxes["grouping"]):
            part.setEnabled(state.preset == "paper")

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
