"""Turning Claude Code's conversations into runs, live from its hooks or afterwards from its transcripts."""
