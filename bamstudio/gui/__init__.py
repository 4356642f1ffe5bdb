"""The graphical interface. No other package imports Qt."""

import PySide6.QtCore  # noqa: F401  (first, or pyqtgraph would take any PyQt that is installed)
