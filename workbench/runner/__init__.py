"""`wb run`: running a skill with no other agent."""
