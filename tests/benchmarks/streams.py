"""Test-then-train on 17 public streams, beside River's online learners."""

import io
import time

import numpy as np

import nbframe as nb
from tests.paths import SHARED

SHUFFLED = [
    *("letter", "waveform5000", "mushroom", "nursery", "spambase", "kr.vs.kp", "sick"),
    *("hypothyroid", "splice", "segment", "optdigits", "pendigits", "page.blocks", "car"),
]
#: Settings are chosen on every second stream, from the first. The others are only reported.
NAMES = ["elecNormNew", "noaa", "adult", *SHUFFLED]


def load(name):
    data = SHARED / "data"
    if name == "adult":
        text = (data / "adult/adult.data").read_text()
        return nb.load_csv(io.StringIO(text), names=[f"a{index}" for index in range(15)])
    if name not in SHUFFLED:
        return nb.load_arff(data / f"streams/{name}.arff")
    rows = nb.load_arff(data / f"uci/{name}.arff")
    return rows[np.random.default_rng(0).permutation(len(rows))]


def ours(data, **options):
    result = nb.prequential(nb.NaiveBayes(**options), data)
    return result.accuracy, result.log_loss


def ours_by_dict(data):
    model = nb.NaiveBayes(attribute_weights="online").build_classifier(data.header)
    rows = [dict(row) for row in data]
    start = time.perf_counter()
    for row in rows:
        model.distribution_for_instance(row)
        model.update_classifier(row)
    return time.perf_counter() - start


def river(data, kind):
    """Return the accuracy, the log loss and the time of one of River's learners."""
    from river import compose, linear_model, preprocessing, tree

    target = data.header.class_attribute.name
    attributes = [each for each in data.header.attributes if each.name != target]
    nominal = [each.name for each in attributes if each.kind == "nominal"]
    numeric = [each.name for each in attributes if each.kind != "nominal"]
    if kind == "tree":
        model = tree.HoeffdingTreeClassifier(nominal_attributes=nominal)
    else:
        scaled = compose.SelectType(float) | preprocessing.StandardScaler()
        one_hot = compose.SelectType(str) | preprocessing.OneHotEncoder(drop_zeros=True)
        steps = scaled + one_hot if nominal and numeric else one_hot if nominal else scaled
        model = steps | linear_model.SoftmaxRegression()
    rows = [{name: value for name, value in row.items() if value is not None} for row in data]
    pairs = [(row, row.pop(target)) for row in rows]
    answers, start = [], time.perf_counter()
    for x, y in pairs:
        answers.append(model.predict_proba_one(x))
        model.learn_one(x, y)
    seconds = time.perf_counter() - start
    scored = [(answer, y) for answer, (_, y) in zip(answers, pairs, strict=True)]
    right = [bool(answer) and max(answer, key=answer.get) == y for answer, y in scored]
    losses = [-np.log(max(answer.get(y, 0), 1e-15)) for answer, y in scored]
    return np.mean(right), np.mean(losses), seconds


def accuracy():
    tables = [load(name) for name in NAMES]
    print("\n| 17 streams | All | The 9 for choosing | The other 8 |\n|---|--:|--:|--:|")

    def show(name, results):
        figures = np.array(results)[:, :2]
        means = (part.mean(axis=0) for part in (figures, figures[::2], figures[1::2]))
        print(f"| {name} | " + " | ".join(f"{a:.2%}, {loss:.3f}" for a, loss in means) + " |")

    for numeric in ("normal", "kernel"):
        show(f"{numeric}", [ours(data, numeric=numeric) for data in tables])
        start = time.perf_counter()
        results = [ours(data, numeric=numeric, attribute_weights="online") for data in tables]
        if numeric == "normal":
            by_table = time.perf_counter() - start
        show(f"{numeric}, online weights", results)
    show("River's HoeffdingTreeClassifier", [river(data, "tree") for data in tables])
    show("River's SoftmaxRegression", softmax := [river(data, "softmax") for data in tables])
    peer, by_dict = sum(seconds for *_, seconds in softmax), sum(map(ours_by_dict, tables))
    print(
        f"\nIn total, SoftmaxRegression takes {peer:.1f} s. Normal with online weights takes "
        f"{by_dict:.1f} s by dict ({peer / by_dict:.1f}×), and {by_table:.1f} s through "
        f"prequential ({peer / by_table:.1f}×)."
    )
    print('\n| Electricity | No forgetting | `half_life="auto"` | Repeat last label |')
    print("|---|--:|--:|--:|")
    for delay in (0, 48):
        plain, auto = (
            nb.prequential(nb.NaiveBayes(half_life=each), tables[0], delay=delay)
            for each in (None, "auto")
        )
        cells = " | ".join(f"{each.accuracy:.2%}, {each.log_loss:.3f}" for each in (plain, auto))
        print(f"| Labels {delay} rows late | {cells} | {auto.repeat_accuracy:.2%} |")
