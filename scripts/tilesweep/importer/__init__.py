"""Turns a file of spatial features into a dataset folder.

A reader (see `formats`) yields batches of vertices. `features` reduces them to boxes and drops
the unusable ones. They wait in a `spool` until `bulk` has seen them all and can place the origin.
Then `sampling` thins them, and `dataset` writes them. `pipeline` joins these steps.

No step may depend on the order of the rows, or on where one batch ends and the next begins.
"""
