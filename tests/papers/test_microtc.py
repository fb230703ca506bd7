from tamiz.papers.microtc import TextModelSearch


def test_the_search_finds_a_setting_that_the_first_model_lacks():
    # Only letter case tells the classes apart, and the first model folds it.
    X, y = ["HOLA MUNDO"] * 9 + ["hola mundo"] * 9, ["loud"] * 9 + ["calm"] * 9
    search = TextModelSearch("es", random_trials=4, climbing_trials=3).fit(X, y)
    assert len(search.trials_) == 8
    assert search.trials_[0][0] < 0.6
    assert search.score(X, y) == 1


def test_climbing_changes_one_setting_of_the_best_and_repeats_none():
    X, y = ["sol"] * 6 + ["mar"] * 6, [0] * 6 + [1] * 6
    search = TextModelSearch("es", random_trials=0, climbing_trials=6).fit(X, y)
    first, *others = (settings for _, settings in search.trials_)
    changes = {frozenset(each.items() - first.items()) for each in others}
    assert [len(change) for change in changes] == [1] * 6
