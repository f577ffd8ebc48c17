"""The library as one page that loads nothing: `page` makes it, and `live` serves it so that lessons can be steered."""
