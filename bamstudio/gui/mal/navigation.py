"""Mouse and keyboard control of the camera on MAL's map: zoom, pan, turn and follow."""

from PySide6.QtCore import QObject, Signal

from bamstudio.gui.document import MOVE_THE_VIEW
from bamstudio.gui.mal.editing import Editing
from bamstudio.gui.widgets.basics import command
from bamstudio.gui.widgets.gesture import gesture
from bamstudio.gui.widgets.plot_view import PlotView
from bamstudio.project.mal import Camera

_NOTCH = 1.25  # the zoom of one notch of the wheel
_DEGREES_PER_PIXEL = 0.4
_FOLLOWING_ZOOM = 3


class Navigation(QObject):
    """The controller that moves the map's camera in response to the mouse and keys.

    A drag is saved to the project when it ends. Consecutive moves make one undo step.
    """

    moved = Signal()

    def __init__(self, view: PlotView, editing: Editing) -> None:
        super().__init__(view)
        self._view, self._editing = view, editing
        self.camera = self._saved = Camera()
        self.dragging = False
        self._gesture: int | None = None
        view.zooms = True
        view.wheeled.connect(self._zoom_at)
        view.pulled.connect(self._drag)
        view.released.connect(self._end_drag)
        tip = "See the landscape at a slant, and drag to turn it"
        self.tilt = command(view, "Tilt the landscape", self._tilt, "terrain", "Y", tip, True)
        tip = "Zoom in on the marked particle, and keep it in the middle"
        self.follow = command(view, "Follow the particle", self._follow, "target", "O", tip, True)
        self.whole = command(view, "Show the whole map", self._unzoom, "fit-to-screen-outline", "0")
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
        if camera != self._saved:
            self.camera = self._saved = camera
        self.tilt.setChecked(self.camera.tilted)

    def _shares(self, x: float, y: float) -> tuple[float, float]:
        """Return a place in cells as shares of the map's side."""
        return (x + 0.5) / self._editing.state.size, (y + 0.5) / self._editing.state.size

    def centre_on(self, x: float, y: float) -> None:
        self.camera = self.camera.centred(*self._shares(x, y))

    def save(self) -> None:
        """Record where following has taken the camera. Playback itself must add no undo step."""
        if self.camera != self._saved:
            self._move_to(self.camera)

    def _move_to(self, camera: Camera) -> None:
        self.camera = camera
        self.moved.emit()
        self._saved, self._gesture = self.camera, gesture.begin(self._gesture)
        self._editing.set(MOVE_THE_VIEW, camera=self.camera)
        gesture.end()

    def _end_drag(self) -> None:
        self.dragging = False
        self._move_to(self.camera)

    def _zoom(self, notches: float) -> None:
        camera = self.camera
        self._move_to(camera.centred(camera.x, camera.y, camera.zoom * _NOTCH**notches))

    def _zoom_at(self, x: float, y: float, notches: float) -> None:
        """Zoom by some notches of the wheel, keeping the point under the pointer in place."""
        old, (x, y) = self.camera, self._shares(x, y)
        zoom = old.centred(old.x, old.y, old.zoom * _NOTCH**notches).zoom
        share = old.zoom / zoom
        self._move_to(old.centred(x + (old.x - x) * share, y + (old.y - y) * share, zoom))

    def _drag(self, across: float, down: float, primary: bool) -> None:
        camera, canvas, self.dragging = self.camera, self._view.canvas, True
        if camera.tilted and primary:
            self.camera = camera.turned(-across * _DEGREES_PER_PIXEL, down * _DEGREES_PER_PIXEL)
        else:
            self.follow.setChecked(False)
            side = camera.zoom * min(canvas.width(), canvas.height())
            self.camera = camera.centred(camera.x - across / side, camera.y - down / side)
        self.moved.emit()

    def _turn(self, degrees: float) -> None:
        self._move_to(self.camera.turned(degrees, 0).replace(tilted=True))

    def _tilt(self) -> None:
        self._move_to(self.camera.replace(tilted=self.tilt.isChecked()))

    def _follow(self) -> None:
        least = _FOLLOWING_ZOOM if self.follow.isChecked() else 1
        self._move_to(self.camera.replace(zoom=max(self.camera.zoom, least)))

    def _unzoom(self) -> None:
        self.follow.setChecked(False)
        self._move_to(self.camera.centred(0.5, 0.5, 1))
