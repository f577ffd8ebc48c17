"""What skills have learned and how they relate: runs, wikis, declarations, and the index over them."""
