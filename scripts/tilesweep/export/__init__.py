"""Writes one configuration as standalone shaders and a JSON plan."""
