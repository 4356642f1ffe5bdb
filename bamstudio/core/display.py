"""Figures of results in a notebook, and progress bars in a notebook or on a terminal."""

import html
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module

from bamstudio.core.errors import InputError
from bamstudio.core.work import Progress

_QUIET_SECONDS = 0.5  # work that ends sooner shows no bar
_REDRAW_SECONDS = 0.1


class Displayed:
    """Mixin that makes a notebook show an object as the figure that `bamstudio.figure` draws."""

    def _repr_png_(self) -> bytes | None:
        try:
            # Looked up at run time, since `core` must not import the drawing packages.
            figure = import_module("bamstudio").figure(self)
        except InputError:
            return None  # there is nothing to draw yet, so the notebook prints the repr
        return figure._repr_png_()


@contextmanager
def progress_bar(label: str, given: Progress | None = None) -> Iterator[Progress]:
    """Yield the progress callback `given`, or if that is None, one that shows a progress bar.

    The bar appears after half a second, on a terminal or in a notebook, and is gone at the end.
    Output that is piped gets nothing.
    """
    if given is not None:
        yield given
        return
    with ExitStack() as stack:
        due, show = time.monotonic() + _QUIET_SECONDS, None

        def progress(done: float, partial: object = None, /) -> None:
            nonlocal due, show
            if time.monotonic() >= due:
                due = time.monotonic() + _REDRAW_SECONDS
                show = show or stack.enter_context(_bar(label))
                show(done)

        yield progress


@contextmanager
def _bar(label: str) -> Iterator[Callable[[float], object]]:
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    if console.is_jupyter:  # rich's own bar would need ipywidgets here
        ipython = import_module("IPython.display")
        handle = ipython.display(ipython.HTML(""), display_id=True)
        markup = '{} <progress value="{:.3f}"></progress>'
        try:
            yield lambda done: handle.update(ipython.HTML(markup.format(html.escape(label), done)))
        finally:
            handle.update(ipython.HTML(""))
    elif console.is_terminal and console.file.isatty():
        columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn()
        with bars.Progress(
            *columns, bars.TimeRemainingColumn(), console=console, transient=True
        ) as bar:
            task = bar.add_task(label, total=1)
            yield lambda done: bar.update(task, completed=done)
    else:
        yield lambda done: None
