from xml.etree import ElementTree

import numpy as np

from tamiz.training import metrics, plots

NAME = '<a> & "b"'


def parsed(svg):
    root = ElementTree.fromstring(svg)
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    return root


def test_a_reliability_plot_is_a_file_of_its_own_with_a_dot_for_each_bin():
    bins = metrics.reliability([0, 1, 1], [0.1, 0.5, 0.9])
    root = parsed(plots.reliability_plot({NAME: bins}, title=NAME))
    assert len(root.findall(".//{*}circle")) == 3
    assert f"{NAME} (error 0.233)" in "".join(root.itertext())


def test_a_curve_of_many_scores_stays_small():
    random = np.random.default_rng(0)
    curve = metrics.by_threshold(random.integers(2, size=50_000), random.random(50_000))
    svg = plots.precision_recall_plot({NAME: curve}, {NAME: (0.5, 0.5)})
    assert len(parsed(svg).findall(".//{*}circle")) == 1
    assert len(svg) < 10_000


def test_a_heat_map_has_a_column_for_abstentions_only_if_there_are_any():
    for predicted, shown in [([0, 1], False), ([0, -1], True)]:
        root = parsed(plots.confusion_plot(metrics.confusion([0, 1], predicted), [NAME, "x"]))
        assert ("no answer" in "".join(root.itertext())) == shown
