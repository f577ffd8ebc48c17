"""The files that hold what was learned: runs, wikis and their safety copies."""
