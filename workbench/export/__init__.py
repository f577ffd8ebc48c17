"""The library for other eyes: graph files, an Obsidian vault and a dashboard."""
