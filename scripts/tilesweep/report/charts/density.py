"""A picture of where a dataset's features lie."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from tilesweep.report.charts import scales
from tilesweep.report.charts.canvas import NARROW, Canvas
from tilesweep.report.charts.grids import EMPTY
from tilesweep.report.charts.model import Chart, Density
from tilesweep.verdicts import wording

LEFT, RIGHT = 40, NARROW - 40
LEAST_HEIGHT, MOST_HEIGHT = 120, 280
KEY_HEIGHT, KEY_STEPS = 10, 24


def draw_density(chart: Chart, content: Density) -> Figure:
    canvas = Canvas(chart, NARROW)
    counts = np.ma.masked_equal(np.reshape(content.counts, (content.side, content.side)), 0)
    west, south, east, north = content.bounds
    aspect = (north - south) / (east - west) if east > west and north > south else 1
    height = min(max((RIGHT - LEFT) * aspect, LEAST_HEIGHT), MOST_HEIGHT)
    width = min(max(height / aspect, LEAST_HEIGHT), RIGHT - LEFT)
    most = max(*content.counts, 10)
    colours = colormaps["viridis_r"].resampled(KEY_STEPS).with_extremes(bad=EMPTY)

    axes = canvas.axes((NARROW - width) / 2, (NARROW + width) / 2, height)
    axes.imshow(
        counts, colours, LogNorm(1, most), aspect="auto", interpolation="none", origin="lower"
    )
    axes.set_axis_off()

    canvas.y += 12
    key = canvas.axes(LEFT, RIGHT, KEY_HEIGHT)
    steps = np.linspace(0, 1, KEY_STEPS)[np.newaxis]
    key.imshow(steps, colours, aspect="auto", interpolation="none", extent=(0, np.log(most), 0, 1))
    ticks = [tick for tick in scales.log_ticks(1, most) if tick <= most]
    key.set_xticks(np.log(ticks), [wording.quantity(tick, "") for tick in ticks])
    key.set_yticks([])
    canvas.label_below("features in a cell (log scale)", LEFT, RIGHT)
    return canvas.finish(
        [
            f"x from {west:.7g} to {east:.7g}; y from {south:.7g} to {north:.7g}.",
            "Grey cells are empty.",
        ]
    )
