"""What the review page's browser tests share."""

import threading
from pathlib import Path

import pytest

from tests.evals.test_bench_support import make_iteration

RUN = "eval-1-with_skill-run-1"


@pytest.fixture
def iteration(home):
    evals = ("yy yn", "yn nn"), ("yy !", "nn nn"), ("y? yy", "yn yn")
    return make_iteration(Path.cwd() / "sums-workspace" / "iteration-2", *evals)


@pytest.fixture
def show(library, page, iteration):
    """Opens the review in the browser, and gives its server if it has one."""
    servers = []

    def open_page(how="served", folder=iteration, port=0):
        review = library.eval_view(folder)
        if how == "static":
            review.write_static("review.html")
            page.goto(Path("review.html").absolute().as_uri())
            return None
        servers.append(review.server(port))
        threading.Thread(target=servers[-1].run, daemon=True).start()
        if how == "served":
            page.goto(servers[-1].url)
        return servers[-1]

    yield open_page
    for server in servers:
        server.shutdown()
        server.server_close()


def card(page, name):
    return page.locator(".run").first.locator(".file", has=page.locator(".name").get_by_text(name, exact=True))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def tab_to(page, target):
    for _ in range(60):
        press(page, "Tab")
        if target.evaluate("node => node === document.activeElement"):
            return
    raise AssertionError(f"Tab never reaches {target}")


def comment(page, text):
    """Types at the end of the candidate's feedback box, and leaves it."""
    press(page, "f", "Control+End")
    page.keyboard.type(text)
    press(page, "Escape")
