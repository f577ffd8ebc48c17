"""The calls of `Library` that take several steps, in packages that do not know each other.

Where a module here imports inside a function, it is so that a quick command does not load what a slow one needs.
"""
