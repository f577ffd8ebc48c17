"""The planted history, replayed with its recorded replies: what is learned, and what a casual request is then told."""

from tests.benchmarks.history import by_wb, by_word_search, kept, probed, replay_runs, replay_tidying


def test_after_a_year_the_needed_lesson_is_told_and_no_stale_one(tmp_path):
    planted, stale_blocks, unshown = replay_runs("first", tmp_path)
    assert (stale_blocks, unshown) == (0, [])
    replay_tidying(planted)
    facts, lasting, traps = kept(planted)
    assert (len(facts), len(lasting), traps) == (33, 33, [])
    ours = probed(planted, by_wb)
    assert ours.met >= 34 and ours.met_at_start >= 29, ours.missed
    assert (ours.stale, ours.characters <= 3000) == (0, True)
    assert ours.met > probed(planted, by_word_search).met
