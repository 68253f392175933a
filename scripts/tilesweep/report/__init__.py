"""Turns results into a page, its Markdown twin and charts. `command` is the way in."""
