"""The search by itself, against made-up trials whose true scores are known."""

import random
from collections import Counter
from itertools import product

import pytest

from workbench.evals.triggers.eval_set import Case
from workbench.evals.triggers.journal import SearchJournal
from workbench.evals.triggers.probe import Method, Probed
from workbench.evals.triggers.race import Race
from workbench.evals.triggers.search import SearchBudget, search, split

CASES = [Case(f"q{number}", number < 10) for number in range(20)]
LABELS = {case.query: case.should_trigger for case in CASES}
SIDES = split(CASES, SearchBudget())
TRAIN, TEST = ([case.query for case in side] for side in SIDES)


class Unsaved(SearchJournal):
    def _save(self):
        pass


@pytest.fixture
def run(home):
    """Descriptions are "0" to "4". `triggers(description, query, n)` is what trial number n gives."""

    def run(triggers, runs=3, threshold=0.5):
        made, method = Counter(), Method(runs, 1, threshold)

        def attempt(query, description):
            made[description, query] += 1
            return Probed(triggers(int(description), query, made[description, query] - 1))

        def rewriter(attempts, best):
            assert {result["query"] for results in attempts.values() for result in results} == set(TRAIN)
            return str(len(attempts))

        journal = Unsaved(home / "none", "", "")
        race = Race(attempt, method, journal, lambda done: None)
        result = search("skill", "0", SIDES, SearchBudget(), race, journal, rewriter)
        assert result.trials == made.total() and max(made.values()) <= runs
        return result, made

    return run


def failing(*rounds):
    return lambda description, query, n: LABELS[query] != (query in rounds[description])


def test_the_split_is_seeded_stratified_and_blind_to_order():
    assert Counter(case.should_trigger for case in SIDES.test) == {True: 4, False: 4}
    assert (
        set(split([*CASES[::-1], *CASES], SearchBudget()).test)
        == set(SIDES.test)
        != set(split(CASES, SearchBudget(seed=1)).test)
    )
    assert sorted(split([*CASES, *CASES], SearchBudget(holdout=0)).train) == sorted(CASES)
    assert CASES[-1] in split([*CASES[:5], CASES[-1]], SearchBudget(holdout=0.9)).train


def test_five_rounds_that_each_gain_one_query_stay_within_the_budget(run):
    result, _ = run(failing(*(TRAIN[:count] for count in (4, 3, 2, 1, 0))))
    assert (result.best_description, result.best_train_score, result.exit_reason) == ("4", "12/12", "all_passed")
    assert result.trials == 122


def test_a_description_is_dropped_once_it_cannot_win(run):
    result, made = run(failing(*[TRAIN[-2:]] * 5))
    assert (result.best_description, result.holdout_check, result.trials) == ("0", "unchanged", 56)
    assert {query: n for (description, query), n in made.items() if description == "1"} == dict.fromkeys(TRAIN[-2:], 2)
    assert [(entry["settled"], entry["train_at_most"]) for entry in result.history[:2]] == [(True, 10), (False, 10)]


def test_the_holdout_checks_the_winner_and_does_not_pick_it(run):
    result, made = run(failing(TRAIN[:3] + TEST[:1], TRAIN[:2], TRAIN[:1] + TEST[:5], TRAIN[:2], TRAIN[:1]))
    assert (result.best_description, result.holdout_check) == ("2", "worse")
    assert (result.original_test_score, result.best_test_score) == ("7/8", "3/8")
    assert {description for description, query in made if query in TEST} == {"0", "2"}


def test_agreeing_trials_never_take_more_than_150(run):
    for seed in range(60):
        chance = random.Random(seed)
        rounds = [chance.sample(TRAIN, chance.randint(1, 11)) for _ in range(5)]
        result, _ = run(failing(*(sorted(rounds, key=len, reverse=True) if seed % 2 else rounds)))
        assert result.iterations_run == 5 and result.trials <= 150


def test_rounds_that_get_nearly_everything_wrong_take_no_more_than_150(run):
    for scores in product((0, 1), (0, 1), (0, 1), (0, 1), (1, 2)):
        result, _ = run(failing(*(TRAIN[score:] for score in scores)))
        assert (result.best_iteration, result.iterations_run) == (scores.index(max(scores)) + 1, 5)
        assert result.trials <= 150


def test_noisy_trials_give_the_winner_that_measuring_everything_would(run):
    for seed in range(60):
        chance = random.Random(seed)
        runs, threshold, noise = chance.randint(1, 5), chance.choice([0.3, 0.5, 1]), chance.random() / 2
        table = [{q: [LABELS[q] != (chance.random() < noise) for _ in range(runs)] for q in LABELS} for _ in range(5)]
        result, _ = run(lambda description, query, n, table=table: table[description][query][n], runs, threshold)
        true = [sum((sum(row[q]) / runs >= threshold) == LABELS[q] for q in TRAIN) for row in table]
        true = true[: result.iterations_run]
        assert (result.best_iteration, result.best_train_score) == (true.index(max(true)) + 1, f"{max(true)}/12")
        assert all(entry["train_at_most"] >= score for entry, score in zip(result.history, true, strict=True))
        assert result.iterations_run == 5 or max(true) == 12
