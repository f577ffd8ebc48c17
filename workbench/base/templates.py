"""Jinja templates, which live beside the code that uses them."""

from functools import cache
from pathlib import Path

import jinja2


@cache
def _environment(folder: Path) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html", "html.j2"]),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(beside: str, template: str, /, **values: object) -> str:
    """Render `template` from the folder of the module file `beside`. HTML templates escape their values."""
    return _environment(Path(beside).parent).get_template(template).render(values)
