import pytest

from workbench.base.errors import WorkbenchError
from workbench.base.settings import Settings
from workbench.skills.store import SkillStore


@pytest.fixture
def load(tmp_path):
    for rel, name in [("one/b", "b"), ("one/prose/a", "a"), ("one/odd", "alias"), ("two/b", "b"), ("two/c", "c")]:
        (tmp_path / rel).mkdir(parents=True)
        (tmp_path / rel / "SKILL.md").write_text(f"---\nname: {name}\ndescription: In {rel}\n---\n")
    (tmp_path / "one/prose/_category.yaml").write_text("name: Writing")
    return lambda *roots, **settings: SkillStore(
        *(tmp_path / root for root in roots), settings=Settings(str(tmp_path / "home"), **settings)
    )


def test_loading(load):
    store = load("one", "two")
    assert (store.list(), len(store)) == (["a", "b", "c", "odd"], 4)
    assert store.get("b").description == "In one/b"
    assert store.get("alias") is store.get("odd") is not None
    assert store.get("nothing") is None
    assert store.categories["prose"].name == "Writing"
    assert "earlier library" in store.diagnostics[-1].message


def test_upsert_and_remove(load, tmp_path):
    store = load()
    assert store.upsert(tmp_path / "two/c") == "c"
    store.upsert(store.get("c")._replace(description="New"))
    assert (len(store), store.remove("c").description, store.remove("c"), len(store)) == (1, "New", None, 0)
    assert (tmp_path / "two/c/SKILL.md").exists()


def test_upsert_keeps_the_id_of_a_repeated_name(load, tmp_path):
    assert load(".").upsert(tmp_path / "two/b") == "two/b"


def test_split_primary(load):
    store = load("one")
    assert store.split_primary() == (["a", "b", "odd"], [])
    assert store.split_primary(["odd", "gone", "b", "odd"]) == (["odd", "b"], ["a"])
    assert store.split_primary([]) == ([], ["a", "b", "odd"])


def test_strict(load, tmp_path):
    store = load("one", strict=True)
    with pytest.raises(WorkbenchError, match="differs"):
        store.upsert(tmp_path / "one/odd")
    assert (store.list(), len(store.diagnostics)) == (["a", "b"], 1)


def test_limits(load, tmp_path):
    with pytest.raises(WorkbenchError, match="max_skills"):
        load("one", max_skills=2)
    full = load("one", max_skills=3)
    full.upsert(tmp_path / "one/b")
    with pytest.raises(WorkbenchError, match="max_skills"):
        full.upsert(tmp_path / "two/c")
    small = load("one", max_skill_bytes=10)
    assert small.get("b").status == "error"
    with pytest.raises(WorkbenchError, match="limit of 10 bytes"):
        small.upsert(tmp_path / "two/c")
