"""Writes a method or a problem to start from."""

from tilesweep.new.command import main

__all__ = ["main"]
