"""Weka and MOA, run from the jars inside their Python wrappers."""

import os
import re
import shutil
from importlib import metadata
from pathlib import Path

from tests.benchmarks.measure import process


class Unavailable(Exception):
    pass


def _class_path(package):
    if not shutil.which("java"):
        raise Unavailable("needs java")
    try:
        files = metadata.files(package)
    except metadata.PackageNotFoundError:
        raise Unavailable(f"needs {package}") from None
    return os.pathsep.join(str(file.locate()) for file in files if file.suffix == ".jar")


def _weka(*arguments):
    jars = _class_path("python-weka-wrapper3")
    return process("java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", jars, *arguments)


def weka_folds(path, *flags):
    """Weka's whole process for ten folds; the result is its accuracy."""
    run = _weka("weka.classifiers.bayes.NaiveBayes", "-t", path, "-o", "-v", *flags)
    return run._replace(result=weka_accuracy(run.result))


def weka_accuracy(report):
    return float(re.search(r"Correctly Classified Instances +\S+ +(\S+)", report)[1]) / 100


def weka_inside(job, path):
    """One job of WekaTimer.java, without the JVM's start."""
    run = _weka(Path(__file__).with_name("WekaTimer.java"), job, path)
    seconds, figure = map(float, run.result.split())
    return run._replace(seconds=seconds, result=figure)


def moa_prequential(path):
    """MOA's whole process; the result is its accuracy."""
    task = f"EvaluatePrequential -l bayes.NaiveBayes -s (ArffFileStream -f {path}) -f 100000000"
    task += " -e BasicClassificationPerformanceEvaluator"
    run = process("java", "-cp", _class_path("capymoa"), "moa.DoTask", task)
    names, *_, last = (line.split(",") for line in run.result.split("\n") if "," in line)
    return run._replace(result=float(last[names.index("classifications correct (percent)")]) / 100)
