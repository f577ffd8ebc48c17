import pytest

from tests.benchmarks import helps
from tests.conftest import OUTSIDE


def test_a_real_model_answers_better_with_context(tmp_path):
    if not (found := helps.local_model(OUTSIDE)):
        pytest.skip("needs a local model: set WB_TEST_GGUF, with `llama-server` on PATH")
    none, top, context, _ = helps.measure(tmp_path, *found).values()
    assert context >= max(none, top) + len(helps.TASKS) // 4
