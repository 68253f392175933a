"""Draws charts. `model` says what one can hold, and `picture.draw` makes its files."""
