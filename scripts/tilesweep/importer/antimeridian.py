"""Joins the two sides of a feature that lies across the antimeridian."""

from dataclasses import replace

import numpy as np

from tilesweep.importer.model import Floats, Mask, Vertices
from tilesweep.importer.vertices import edges_of

# Files often overshoot the map by a rounding error.
_SLACK = 1 + 1e-8
# In half turns: 120 degrees. Sides that are farther apart more often belong to a wide rectangle.
_WIDEST_GAP = 2 / 3


def join(
    vertices: Vertices, edges: tuple[Floats, ...], wide: Mask, half_turn: float
) -> tuple[tuple[Floats, ...], Mask]:
    """The boxes, and which of the `wide` ones now go the short way round, past the map's edge.

    One that is wide either way stays, as does a box around the whole map, whose sides coincide.
    """
    assert vertices.counts is not None
    west, south, east, north = edges
    with np.errstate(invalid="ignore", over="ignore"):
        western = vertices.x < np.repeat(west / 2 + east / 2, vertices.counts)
        turned = replace(vertices, x=vertices.x + 2 * half_turn * western)
        new_west, _, new_east, _ = edges_of(turned)
        width = new_east - new_west
        gap = west + 2 * half_turn - east
    joined = wide & (gap < _WIDEST_GAP * half_turn)
    joined &= (width > half_turn * (_SLACK - 1)) & (width < half_turn)
    edges = (np.where(joined, new_west, west), south, np.where(joined, new_east, east), north)
    return onto_map(edges, half_turn, joined), joined


def onto_map(edges: tuple[Floats, ...], half_turn: float, which: Mask) -> tuple[Floats, ...]:
    """Move points or boxes by a whole turn, where their centres lie off the map."""
    centres = edges[0][which] / 2 + edges[-2][which] / 2
    shift = np.zeros(len(which))
    shift[which] = 2 * half_turn * np.sign(centres) * (np.abs(centres) > half_turn * _SLACK)
    return tuple(edge if index % 2 else edge - shift for index, edge in enumerate(edges))
