"""Loading skills level by level, and choosing which of them an agent sees at once."""
