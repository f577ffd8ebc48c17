"""Skills at work: loading them level by level, running them, and keeping what an agent sees small and fresh."""
