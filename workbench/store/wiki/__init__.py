"""wiki.md: the only record of a skill's lessons and of which runs have been compiled."""
