"""Lessons to the agent: choosing them, framing them and searching them."""
