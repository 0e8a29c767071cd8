"""The benchmark's code runs, and its peers compute what svmlib does. No time is judged."""

import numpy as np
from sklearn.datasets import dump_svmlight_file
from sklearn.svm import SVC

from benchmarks import others, scripts, svc
from benchmarks.problems import Problem, clusters, from_folder


def test_a_folder_gives_a_row_for_each_training_file(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    for name in ("mine", "mine.t"):
        dump_svmlight_file(*clusters(60, 4), str(tmp_path / name))
    svc.fit_and_predict(list(from_folder(tmp_path)), intelex=SVC)
    fit, predict = (row for row in capsys.readouterr().out.splitlines() if "mine" in row)
    assert "60 × 4, 2" in fit and fit.endswith("100.00% |")
    assert predict.count("×") == 2


def test_the_recipes_agree_with_the_estimators():
    assert np.isclose(float(others.fisher(100)[-1].split()[-1]), 1)
    assert others.parzen(100, 20)[-1] == "same class 100.00%"


def test_a_whole_script_runs_with_both_libraries():
    assert scripts._row("100 rows", turns=1)[-1] == "no compiling"


def test_a_set_in_two_forms_counts_once():
    def result(name, ratio):
        return svc.Result(Problem(name, clusters, data_set=name), 5000, 2, 10, (ratio,) * 3)

    everything, held_out = svc._means([result("a9a", 8), result("a9a", 32), result("usps", 1)])
    assert everything[1:3] == ["2", "4.0× (1.0 to 16.0)"]
    assert held_out[1:3] == ["1", "16.0× (16.0 to 16.0)"]
