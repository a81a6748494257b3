"""A figure from the stock must be one that no code can tell from a new one."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure

from autograder.engine import figure_stock

# Each way of getting an Axes, and whether the stock can serve it.
WAYS = {
    "ax = plt.gca()": True,
    "ax = plt.subplots()[1]": True,
    "ax = plt.subplots(figsize=(3, 2.5))[1]": True,
    "plt.figure('named', figsize=(2, 3)); ax = plt.subplot(111)": True,
    "plt.subplots_adjust(left=0.4); ax = plt.gcf().add_subplot(1, 1, 1)": True,
    "ax = plt.subplots(gridspec_kw={'top': 0.5})[1]": True,
    "ax = plt.gca(); plt.colorbar(ax.imshow([[1, 2]])); plt.tight_layout()": True,
    "plt.figure(); plt.rcParams['axes.facecolor'] = 'red'; ax = plt.gca()": False,
    "plt.style.use('ggplot'); ax = plt.gca()": False,
    "ax = plt.subplots(1, 2, sharey=True)[1][0]": False,
    "ax = plt.subplot(projection='polar')": False,
    "ax = plt.subplots(dpi=30, layout='constrained')[1]": False,
}


def drawn(way):
    with plt.rc_context():
        exec(way, names := {"plt": plt})
        ax = names["ax"]
        ax.plot([1, 2, 4], label="line")
        ax.legend()
        ax.figure.canvas.draw()
        facts = ax.figure.get_label(), len(ax.figure.axes), ax.get_position().bounds, plt.get_fignums()
        pixels = np.array(ax.figure.canvas.buffer_rgba())
        plt.close("all")
    return ax, facts, pixels


@pytest.mark.parametrize(("way", "is_served"), WAYS.items())
def test_a_stocked_figure_is_drawn_exactly_like_a_new_one(way, is_served, monkeypatch):
    plt.switch_backend("agg")
    plt.close("all")
    _, facts, pixels = drawn(way)
    monkeypatch.setattr(plt, "new_figure_manager", plt.new_figure_manager)
    monkeypatch.setattr(Figure, "add_subplot", Figure.add_subplot)
    figure_stock.stock_up()
    ready = list(figure_stock._ready_axes.values())
    ax, stocked_facts, stocked_pixels = drawn(way)
    assert (ax in ready) == is_served
    assert stocked_facts == facts and np.array_equal(stocked_pixels, pixels)
