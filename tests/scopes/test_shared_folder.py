from workbench import Library


def test_a_git_folder_where_anyone_can_write_makes_no_project(skills, tmp_path):
    for folder in ("shared/.git", "shared/acme"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "shared").chmod(0o1777)
    assert Library(skills, cwd=tmp_path / "shared/acme").index.project == "acme"
