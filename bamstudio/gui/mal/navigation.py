"""Zooming, panning, turning and following on the map."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from bamstudio.gui.document import MOVE_THE_VIEW
from bamstudio.gui.mal.editing import Editing
from bamstudio.gui.widgets.basics import command
from bamstudio.gui.widgets.gesture import gesture
from bamstudio.gui.widgets.plot_view import PlotView
from bamstudio.project.mal import Camera

_NOTCH = 1.25  # the zoom of one notch of the wheel
_DEGREES_A_PIXEL = 0.4
_FOLLOWING_ZOOM = 3


class Navigation(QObject):
    """`camera` follows the mouse at once, and the project gets it when the mouse lets go.

    Figures are drawn through the camera, so its moves can be undone. Those in a row are one step.
    """

    moved = Signal()

    def __init__(self, view: PlotView, editing: Editing, size: Callable[[], int]) -> None:
        super().__init__(view)
        self._view, self._editing, self._size = view, editing, size
        self.camera = self._kept = Camera()
        self.dragging = False
        self._gesture: int | None = None
        view.zooms = True
        view.wheeled.connect(self._zoom_at)
        view.pulled.connect(self._pull)
        view.released.connect(self._let_go)
        tip = "See the landscape at a slant, and drag to turn it"
        self.tilt = command(view, "Tilt the landscape", self._tilt, "terrain", "Y", tip, True)
        tip = "Zoom in on the marked particle, and keep it in the middle"
        self.follow = command(view, "Follow the particle", self._follow, "target", "O", tip, True)
        self.whole = command(view, "Show the whole map", self._whole, "fit-to-screen-outline", "0")
        self.commands = [
            self.tilt,
            self.follow,
            command(view, "Zoom in", lambda: self._zoom(2), keys="="),
            command(view, "Zoom out", lambda: self._zoom(-2), keys="-"),
            self.whole,
            command(view, "Turn left", lambda: self._turn(15), keys="Shift+Left"),
            command(view, "Turn right", lambda: self._turn(-15), keys="Shift+Right"),
        ]

    def show_camera(self, camera: Camera) -> None:
        if camera != self._kept:
            self.camera = self._kept = camera
        self.tilt.setChecked(self.camera.tilted)

    def centre_on(self, x: float, y: float) -> None:
        self.camera = self.camera.centred((x + 0.5) / self._size(), (y + 0.5) / self._size())

    def _go(self, camera: Camera) -> None:
        self.camera = camera
        self.moved.emit()
        self._keep()

    def _let_go(self) -> None:
        self.dragging = False
        self._go(self.camera)

    def _keep(self) -> None:
        self._kept = self.camera
        gesture.begin(self._gesture)
        self._gesture = gesture.current
        self._editing.set(MOVE_THE_VIEW, camera=self.camera)
        gesture.end()

    def _zoom(self, notches: float) -> None:
        camera = self.camera
        self._go(camera.centred(camera.x, camera.y, camera.zoom * _NOTCH**notches))

    def _zoom_at(self, x: float, y: float, notches: float) -> None:
        """The ground under the pointer stays there."""
        old, x, y = self.camera, (x + 0.5) / self._size(), (y + 0.5) / self._size()
        zoom = old.centred(old.x, old.y, old.zoom * _NOTCH**notches).zoom
        share = old.zoom / zoom
        self._go(old.centred(x + (old.x - x) * share, y + (old.y - y) * share, zoom))

    def _pull(self, across: float, down: float, primary: bool) -> None:
        camera, canvas, self.dragging = self.camera, self._view.canvas, True
        if camera.tilted and primary:
            self.camera = camera.turned(-across * _DEGREES_A_PIXEL, down * _DEGREES_A_PIXEL)
        else:
            self.follow.setChecked(False)
            side = camera.zoom * min(canvas.width(), canvas.height())
            self.camera = camera.centred(camera.x - across / side, camera.y - down / side)
        self.moved.emit()

    def _turn(self, degrees: float) -> None:
        self._go(self.camera.turned(degrees, 0).replace(tilted=True))

    def _tilt(self) -> None:
        self._go(self.camera.replace(tilted=self.tilt.isChecked()))

    def _follow(self) -> None:
        least = _FOLLOWING_ZOOM if self.follow.isChecked() else 1
        self._go(self.camera.replace(zoom=max(self.camera.zoom, least)))

    def _whole(self) -> None:
        self.follow.setChecked(False)
        self._go(self.camera.centred(0.5, 0.5, 1))
