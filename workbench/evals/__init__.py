"""Measuring skills: whether they trigger, and whether they help."""
