"""Turns a file of spatial features into a dataset folder.

A reader (see `formats`) yields batches of vertices. `features` reduces them to boxes and drops
the unusable ones, `sampling` thins them, and `dataset` writes them. `pipeline` joins these steps.
"""
