"""The stored pairs, and the commands that add, remove and reorder them."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QAction

from bamstudio.gui.dialogs.asking import ask_settings
from bamstudio.gui.document import Document
from bamstudio.gui.jobs import JobQueue
from bamstudio.gui.recall.pair_table import PairTable
from bamstudio.gui.widgets.basics import Card, Text, button, command, row
from bamstudio.memories.model import Model
from bamstudio.project.pairs import Pairs, RandomPairs
from bamstudio.project.records import same
from bamstudio.results.recall import RecallRun, stability_of

_Select = QItemSelectionModel.SelectionFlag


class PairPanel(Card):
    chosen = Signal(int)  # by the user
    import_requested = Signal()

    def __init__(self, document: Document, queue: JobQueue) -> None:
        super().__init__("Pairs")
        self._document, self._queue = document, queue
        self._run: RecallRun | None = None
        self._checked: set[int] = set()
        self._selecting = False
        self.table = PairTable()
        self.empty = Text("Add a pair with +, or drop images or a table here.", "muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.empty.hide()
        do = partial(command, self)
        adding = [
            do("Add a pair", self._add, "plus", "Ctrl+Shift+N"),
            do("Add random pairs…", self._add_random, "dice-multiple-outline"),
        ]
        self._on_rows = [
            do("Duplicate", self._duplicate, "content-copy", "Ctrl+D"),
            do("Move up", partial(self._nudge, -1), "arrow-up", "Ctrl+Up"),
            do("Move down", partial(self._nudge, 1), "arrow-down", "Ctrl+Down"),
            do("Delete", self._delete, "trash-can-outline", "Del"),
            do("Rename", self._rename, keys="F2"),
            do("Switch on or off", self._toggle, keys="O"),
            do("Next pair", partial(self._step, 1), keys="PgDown"),
            do("Previous pair", partial(self._step, -1), keys="PgUp"),
        ]
        importing = do("Import patterns…", self.import_requested.emit, "tray-arrow-down")
        self.commands: list[QAction] = [*adding, *self._on_rows]
        self.table.addActions(self._on_rows[:6])
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.empty, 1)
        buttons = [*map(button, (*adding, importing)), None, *map(button, self._on_rows[:4])]
        self.body.addLayout(row(*buttons, spacing=2))

        self.table.selectionModel().currentRowChanged.connect(self._tell_choice)
        self.table.rows.renamed.connect(self._name)
        self.table.rows.switched.connect(self._switch)
        self.table.dropped.connect(self._move)
        self.table.scrolled.connect(self._check_stability)
        queue.finished.connect(self._mark)

    @property
    def _pairs(self) -> Pairs:
        return self._document.project.pairs

    @property
    def current(self) -> int | None:
        index = self.table.currentIndex().row()
        return index if 0 <= index < len(self._pairs) else None

    def _selected(self) -> list[int]:
        rows = self.table.selected() or ([] if self.current is None else [self.current])
        return [index for index in rows if index < len(self._pairs)]

    def show_pairs(self, pairs: Pairs, model: Model) -> None:
        rows, current = self.table.rows, self.table.currentIndex().row()
        if not same(pairs, rows.pairs) or model.sides != rows.sides:
            self._run = None
            self._queue.cancel()
            rows.show_pairs(pairs, model.sides)
            if not self.table.currentIndex().isValid():
                self.select([min(max(current, 0), len(pairs) - 1)])
        self.heading.setText(f"Pairs ({len(pairs):,})" if pairs else "Pairs")
        self.table.setVisible(bool(pairs))
        self.empty.setVisible(not pairs)
        for action in self._on_rows:
            action.setEnabled(bool(pairs))

    def select(self, rows: Sequence[int]) -> None:
        """Select neighbouring rows, without making one the cue."""
        model, selection = self.table.rows, self.table.selectionModel()
        if rows and 0 <= rows[0] <= rows[-1] < len(model.pairs):
            self._selecting = True
            selection.setCurrentIndex(model.index(rows[0], 0), _Select.NoUpdate)
            span = QItemSelection(model.index(rows[0], 0), model.index(rows[-1], 1))
            selection.select(span, _Select.ClearAndSelect)
            self._selecting = False

    def follow(self, row: int) -> None:
        if row != self.current and row not in self.table.selected():
            self.select([row])

    def show_stability(self, run: RecallRun | None) -> None:
        before, self._run = self._run, run
        if run is None:
            self._queue.cancel()
            self.table.rows.stable = {}
            self.table.viewport().update()
        elif before is None or before.fitted is not run.fitted or before.model != run.model:
            self._checked = set()
            self._check_stability()

    def _check_stability(self) -> None:
        rows = [index for index in self.table.in_sight() if index not in self._checked]
        if self._run and rows and same(self._run.pairs, self.table.rows.pairs):
            self._queue.submit(partial(stability_of, self._run, rows))

    def _mark(self, stable: dict[int, bool]) -> None:
        kept = {index: self.table.rows.stable.get(index, True) for index in self._checked}
        self.table.rows.stable = kept | stable
        self._checked |= stable.keys()
        self.table.viewport().update()

    def _tell_choice(self, index: QModelIndex) -> None:
        if not self._selecting and self.current is not None:
            self.chosen.emit(self.current)

    def _step(self, way: int) -> None:
        if self._pairs:
            self.select([index := ((self.current or 0) + way) % len(self._pairs)])
            self.chosen.emit(index)

    def _rearrange(self, text: str, rows: list[int], selected: Sequence[int]) -> None:
        with self._document.refusals():
            pairs = self._pairs.take(rows)
            self._commit(text, pairs, selected, rows)

    def _commit(
        self, text: str, pairs: Pairs, selected: Sequence[int], rows: list[int] | None = None
    ) -> None:
        project = self._document.project
        cue = project.cue.fitted(pairs, rows)
        if cue.drawn is None and pairs:
            cue = cue.replace(pair=selected[0])
        self._document.edit(text, pairs=pairs, cue=cue)
        self.show_pairs(self._pairs, project.model)
        self.select(selected)

    def _add(self) -> None:
        with self._document.refusals():
            count = len(self._pairs)
            self._commit("Add a pair", self._pairs.with_blank(f"Pair {count + 1}"), [count])

    def _add_random(self) -> None:
        wanted = ask_settings(self, "Add random pairs", RandomPairs(seed=len(self._pairs)))
        with self._document.refusals():
            if wanted:
                self._commit("Add random pairs", wanted.added_to(self._pairs), [len(self._pairs)])

    def _duplicate(self) -> None:
        if rows := self._selected():
            order, after = list(range(len(self._pairs))), rows[-1] + 1
            order[after:after] = rows
            self._rearrange("Duplicate", order, range(after, after + len(rows)))

    def _others(self, rows: list[int]) -> list[int]:
        return sorted(set(range(len(self._pairs))).difference(rows))

    def _delete(self) -> None:
        # In a lecture the list is hidden, and a stray key would go unnoticed.
        if self.isVisible() and (rows := self._selected()):
            kept = self._others(rows)
            self._rearrange("Delete", kept, [min(rows[0], len(kept) - 1)])

    def _move(self, before: int) -> None:
        if rows := self._selected():
            order = self._others(rows)
            place = sum(index < before for index in order)
            order[place:place] = rows
            self._rearrange("Move", order, range(place, place + len(rows)))

    def _nudge(self, way: int) -> None:
        if rows := self._selected():
            self._move(rows[0] - 1 if way < 0 else rows[-1] + 2)

    def _rename(self) -> None:
        if self.current is not None:
            self.table.edit(self.table.rows.index(self.current, 0))

    def _name(self, row: int, name: str) -> None:
        self._document.edit("Rename", pairs=self._pairs.renamed(row, name))

    def _switch(self, row: int, on: bool) -> None:
        rows = self._selected() if row in self._selected() else [row]
        self._document.edit(f"Switch {'on' if on else 'off'}", pairs=self._pairs.switched(rows, on))

    def _toggle(self) -> None:
        if self.current is not None:
            self._switch(self.current, not self._pairs.enabled[self.current])
