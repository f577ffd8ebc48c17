"""Turning an agent's conversations into runs, live from hooks or afterwards from transcripts."""
