"""The Python side of tilesweep: data import, reports and recommendations."""

__version__ = "0.1.0"
