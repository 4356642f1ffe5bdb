"""How figures are exported. The project keeps this, so the command line gives the same bytes."""

from typing import Literal

from bamstudio.core.settings import Settings, setting

Format = Literal["pdf", "svg", "png", "csv", "gif", "mp4"]
ANIMATED = ("gif", "mp4")


class ExportSettings(Settings):
    # A name in the catalogue. If it is empty, the figure is what the workspace shows.
    figure: str = setting("", "Figure", "What to draw.")
    format: Format = setting(
        "pdf",
        "Format",
        "PDF and SVG keep lines and text editable. CSV holds the numbers.",
        labels={
            "pdf": "PDF",
            "svg": "SVG",
            "png": "PNG",
            "csv": "CSV, the numbers",
            "gif": "GIF animation",
            "mp4": "MP4 video",
        },
    )
    size: Literal["column", "page", "slide"] = setting(
        "page",
        "Size",
        "The width on the page.",
        labels={
            "column": "One column, 86 mm",
            "page": "Two columns, 178 mm",
            "slide": "Slide, 16:9",
        },
    )
    font: float = setting(
        8.0, "Font size", "In points. A slide sets its text half as large again.", low=7, high=16
    )
    greyscale: bool = setting(False, "Greyscale-safe", "Greys, dashes and markers, with no colour.")
    title: str = setting("", "Title", "Printed above the figure.")
    caption: str = setting("", "Caption", "Printed below the figure.")
    dpi: int = setting(300, "Resolution", "Dots per inch, for PNG.", low=50, high=1200)
    seconds: float = setting(
        6.0, "Length", "An animation's seconds. A long run is thinned to fit.", low=1, high=60
    )
    moment: float = setting(
        1.0, "Moment", "How far through the run a still shows.", low=0, high=1, slider=(0, 1)
    )

    def frame(self, count: int) -> int:
        """The frame at `moment`, in a run of `count` frames."""
        return round(self.moment * (count - 1))
