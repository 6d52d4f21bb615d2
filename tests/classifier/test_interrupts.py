"""Law 7 under real SIGINTs, which a timer sends at seeded moments."""

import gc
import os
import signal
import threading
import time

import numpy as np
import pytest

import nbframe as nb
from nbframe import interrupts
from nbframe.classifier.learning import memory
from tests.making import FullExponential, assert_same, numbers

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a POSIX timer")

RANDOM = np.random.default_rng(0)
DATA = numbers(RANDOM.exponential(size=(6000, 4)), RANDOM.integers(0, 3, 6000))
ROWS = [dict(row) for row in DATA]
SETTINGS = {
    "normal": {},
    "mixed": {"estimators": {"x1": "kernel", "x2": FullExponential}},
    "auto": {"half_life": "auto", "attribute_weights": "online"},
}


def interrupted(work, seconds):
    """Do the work, and send a SIGINT this long after it starts."""
    previous = signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.disable()  # Python drops an exception that is raised in a collector's callback.
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, seconds)
            work()
            for _ in range(500):  # If the signal is lost, the test fails after five seconds.
                time.sleep(0.01)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        gc.enable()
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
        signal.signal(signal.SIGINT, handler)


def moments(count):
    return np.random.default_rng(1).uniform(1e-4, 1e-2, count).tolist()


def assert_holds_first(model, rows):
    free = []
    other = threading.Thread(target=lambda: free.append(model.classes), daemon=True)
    other.start()
    other.join(5)
    assert free, "the lock is still held"
    assert_same(model, model.blank().update_classifier(DATA[:rows]), DATA[:20], 1e-7)


@pytest.mark.parametrize("name", ["normal", "mixed"])
@pytest.mark.parametrize("predicting", [False, True])
def test_every_update_that_returned_is_learned(name, predicting):
    for seconds in moments(15):
        model, returned = nb.NaiveBayes(**SETTINGS[name]).build_classifier(DATA.header), []

        def work(model=model, returned=returned):
            for row in ROWS:
                if predicting:
                    model.distribution_for_instance(row)
                returned.append(model.update_classifier(row))

        interrupted(work, seconds)

        rows = int(model.class_distribution.weight)
        assert rows - len(returned) in (0, 1)
        assert_holds_first(model, rows)


@pytest.mark.parametrize("name", ["normal", "mixed"])
def test_a_table_update_holds_whole_rows(name, monkeypatch):
    monkeypatch.setattr(memory, "_VALUES_IN_A_SLICE", 400)
    for seconds in moments(10):
        model = nb.NaiveBayes(**SETTINGS[name]).build_classifier(DATA.header)

        interrupted(lambda model=model: model.update_classifier(DATA), seconds)

        assert_holds_first(model, int(model.class_distribution.weight))


@pytest.mark.parametrize("name", ["normal", "auto"])
@pytest.mark.parametrize("delay", [None, 0, 7])
def test_a_stream_resumes_at_its_position(name, delay):
    def stream():
        return nb.Stream(DATA.header, (DATA[start : start + 150] for start in range(0, 3000, 150)))

    for seconds in moments(6):
        model, first = nb.NaiveBayes(**SETTINGS[name]).build_classifier(DATA.header), stream()

        def work(model=model, first=first):
            if delay is None:
                model.update_classifier(first)
            else:
                nb.prequential(model, first, delay=delay)

        interrupted(work, seconds)

        model.update_classifier(stream().skip(model.stream_position))
        assert_holds_first(model, 3000)


def test_an_interrupted_stream_cannot_be_read_on_with_a_gap():
    def parts():
        yield DATA[:10]
        raise KeyboardInterrupt

    model, stream = nb.NaiveBayes().build_classifier(DATA.header), nb.Stream(DATA.header, parts())
    with pytest.raises(KeyboardInterrupt):
        model.update_classifier(stream)

    with pytest.raises(nb.DataError, match=r"interrupted.*skip\(model.stream_position\)"):
        model.update_classifier(stream)
    assert model.stream_position == 10


def test_a_plug_in_that_hangs_can_still_be_stopped(monkeypatch):
    monkeypatch.setattr(interrupts, "_PATIENCE_SECONDS", 0)

    class Hanging(FullExponential):
        def add_value(self, value, weight=1.0):
            for _ in range(1000):
                signal.raise_signal(signal.SIGINT)
            pytest.fail("no Ctrl-C got through")

    model = nb.NaiveBayes(Hanging).build_classifier(DATA.header)
    interrupted(lambda: model.update_classifier(ROWS[0]), 60)
