"""Measuring skills: whether they trigger, and how well they do their tasks."""
