"""Finds what got faster or slower between two runs.

`matching` pairs the rows and sums up their samples, `noise` estimates how far rows move between
runs, `judging` gives the verdicts, and `command` prints them.
"""
