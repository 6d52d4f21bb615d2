"""Large batches use several cores, and the result does not depend on how many."""

import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

import nbframe as nb
from nbframe import threads
from nbframe.classifier.encoding import checks
from nbframe.classifier.features import batch_scoring
from nbframe.classifier.learning import many_rows


@pytest.fixture
def data():
    random = np.random.default_rng(0)
    y = random.integers(0, 3, 4000)
    X = random.poisson(1 + y[:, None], (4000, 6)) * 1.0
    X[:, 0] += 1e9
    X[:, 1] = 7.3
    X[random.random(X.shape) < 0.05] = np.nan
    return nb.Instances.from_arrays(X, y, random.integers(0, 3, 4000), nominal=[4, 5])


def use_small_tiles(monkeypatch, count):
    for module in (many_rows, batch_scoring, checks):
        monkeypatch.setattr(module, "TILE", 64)
    monkeypatch.setattr(threads, "thread_count", lambda: count)


@pytest.mark.parametrize(
    "options", [{}, {"half_life": 300}, {"estimators": {"x2": "poisson", "x3": "multinomial"}}]
)
def test_the_number_of_threads_changes_no_digit(data, options, monkeypatch):
    def answers():
        model = nb.NaiveBayes(**options).build_classifier(data)
        return model.distributions_for_instances(data, log=True)

    expected, results = answers(), []
    for count in (1, 2, 5):
        use_small_tiles(monkeypatch, count)
        results.append(answers())

    assert_array_equal(results[0], results[1])
    assert_array_equal(results[0], results[2])
    assert_allclose(results[0], expected, atol=1e-5)


def test_the_first_bad_row_is_named(data, monkeypatch):
    use_small_tiles(monkeypatch, 3)
    data.matrix[[3900, 1234], 2] = np.inf

    with pytest.raises(nb.DataError, match="row 1234: attribute 'x2'"):
        nb.NaiveBayes().build_classifier(data)


def test_tiles_are_handed_to_other_threads_with_numpys_settings(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 2)

    with np.errstate(divide="ignore"):
        seen = threads.for_each_tile(
            lambda tile: (tile, threading.get_ident(), np.geterr()["divide"]), range(100)
        )

    tiles, owners, settings = zip(*seen, strict=True)
    assert (tiles, set(settings)) == (tuple(range(100)), {"ignore"})
    assert threading.get_ident() not in owners[1:]


def test_the_usual_limits_are_obeyed(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("os.cpu_count", lambda: 8)
    with threadpool_limits(2):
        assert threads.thread_count() > 1
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(threads.thread_count).result() == 1
        with monkeypatch.context() as worker:
            worker.setattr(multiprocessing, "parent_process", object)
            assert threads.thread_count() == 1
        monkeypatch.setenv("OMP_NUM_THREADS", "1")
        assert threads.thread_count() == 1
