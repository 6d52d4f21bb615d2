import os
import shutil
import subprocess
import sys

import pytest

from tests.paths import ROOT

TRAIN = """
import nbframe as nb
from nbframe.estimators.registry import registered_names

assert "von_mises" in registered_names()
skipped = nb.check_estimator("von_mises(period=24)").skipped
assert set(skipped) == {"renumber moves the labels", "values far from zero work"}
winds = nb.Instances.from_arrays([[350], [10], [355], [150], [200], [190]], list("nnnsss"))
model = nb.NaiveBayes(numeric="von_mises").build_classifier(winds)
model.save("winds.json")
"""
LOAD = """
import nbframe as nb

model = nb.load_model("winds.json")
"""
PREDICT = """
print(*model.classify_instances([{"x0": angle} for angle in (0, 180, 360)]))
print(model.distribution_for_instance({"x0": 80}).tolist())
"""


def python(*arguments, folder, path=""):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(path)])}
    options = {"cwd": folder, "env": environment, "capture_output": True, "text": True}
    return subprocess.run([sys.executable, *arguments], check=False, **options)


@pytest.fixture
def installed(tmp_path):
    # pip builds in the source folder, so it is given a copy.
    source = shutil.copytree(ROOT / "docs" / "examples" / "von_mises", tmp_path / "source")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    target = ["--no-cache-dir", "--target", tmp_path / "site"]
    done = python("-m", "pip", "install", *offline, *target, source, folder=tmp_path)
    assert done.returncode == 0, done.stderr
    return tmp_path / "site"


def test_the_package_is_found_by_name_and_by_load_model(installed, tmp_path):
    trained = python("-c", TRAIN + PREDICT, folder=tmp_path, path=installed)
    assert trained.stdout.startswith("n s n\n"), trained.stderr
    assert python("-c", LOAD + PREDICT, folder=tmp_path, path=installed).stdout == trained.stdout
    assert "neither registered nor defined" in python("-c", LOAD, folder=tmp_path).stderr
