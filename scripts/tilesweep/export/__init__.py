"""Writes a method as a C header, a JavaScript module, or standalone shaders and a plan."""
