import runpy

import numpy as np
import pytest

import nbframe as nb
from tests.paths import ROOT, SAMPLES


@pytest.mark.parametrize("name", ["weather", "iris", "penguins", "wine"])
def test_the_textbook_setting_equals_the_loops(name):
    data = nb.load_arff(SAMPLES / f"{name}.arff")
    loops = runpy.run_path(str(ROOT / "docs/examples/textbook.py"))["NaiveBayes"](data.header)
    for row in data:
        loops.update_classifier(row)

    model = nb.NaiveBayes(numeric="normal(shrinkage=0)").build_classifier(data)

    expected = np.array([loops.distribution_for_instance(row) for row in data])
    assert model.distributions_for_instances(data) == pytest.approx(expected, rel=1e-8, abs=1e-300)
