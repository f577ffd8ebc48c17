"""Task evals: running a skill's tasks against a baseline, grading the results, and adding them up.

The file formats are described once, in skill-creator/references/schemas.md.
"""
