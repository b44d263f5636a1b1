"""All use of matplotlib. A module of this package is imported only when a figure is asked for.

Figures are drawn on `Figure` objects of their own. So they need no display, and leave the state of
pyplot and its settings alone.
"""

import io
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from refcft._base.files import PathLike, write

# The palette of Okabe and Ito, whose colours stay distinct under colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY = "#CC79A7", "#56B4E9", "#666666"
COLOURS = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY]

PANEL_INCHES = (4.4, 3.4)
PRINT_DPI = 300
SCREEN_DPI = 130


class NotebookFigure(Figure):
    """A figure that a notebook shows as a picture, even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return png(self)


def panels(rows: int = 1, columns: int = 1, title: str = "") -> tuple[Figure, list[Axes]]:
    """A figure, and its axes in reading order. The title is plain text, never mathematics.

    >>> figure, (left, right) = panels(1, 2, "Two panels")
    >>> len(figure.axes)
    2
    """
    width, height = PANEL_INCHES
    figure = NotebookFigure(figsize=(width * columns, height * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in axes:
        panel.set_prop_cycle(color=COLOURS)
        panel.grid(alpha=0.25)
    if title:
        figure.suptitle(title, parse_math=False)
    return figure, axes


def save(figure: Figure, path: PathLike) -> None:
    """Write a figure for print. The path ends in .png or .pdf.

    >>> save(panels()[0], "empty.pdf")
    """
    write(path, _render(figure, Path(path).suffix.removeprefix("."), PRINT_DPI))


def png(figure: Figure) -> bytes:
    """A figure for a screen.

    >>> png(panels()[0])[1:4]
    b'PNG'
    """
    return _render(figure, "png", SCREEN_DPI)


def _render(figure: Figure, file_format: str, dpi: int) -> bytes:
    # With no date and no version in it, the same figure gives the same file.
    metadata = {"CreationDate": None} if file_format == "pdf" else {"Software": None}
    buffer = io.BytesIO()
    figure.savefig(buffer, format=file_format, dpi=dpi, metadata=metadata)
    return buffer.getvalue()
