"""How skills relate: one skill's neighbours, the whole graph, and its exports."""
