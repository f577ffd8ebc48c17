import os

from workbench.base.files import read_exact


def test_a_file_that_is_replaced_just_before_it_is_opened_is_read_whole(tmp_path, monkeypatch):
    path, real_stat = tmp_path / "wiki.md", os.stat
    path.write_text("short")

    def stat_then_replace(name):
        status = real_stat(name)
        path.write_text("a good deal longer")
        return status

    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", stat_then_replace)
        text = read_exact(path)
    assert text == "a good deal longer"
