"""Save a model in the current format, with its answers. Run it once for each new version.

python -m tests.classifier.saved_models.make
"""

import json
from pathlib import Path

import nbframe as nb
from nbframe.classifier.features.model_file import VERSION
from tests.making import NUMERIC, FullExponential, mixed

FOLDER = Path(__file__).parent


def rows_of(seed, count):
    rows = [dict(row) for row in mixed(seed, "poisson", count)]
    return [
        row | dict.fromkeys(NUMERIC, None if row["a"] is None else row["a"] + 1) for row in rows
    ]


def main():
    answers = json.loads((FOLDER / "answers.json").read_text()) if VERSION > 1 else {}
    models = {
        "catalogue": nb.NaiveBayes(estimators=NUMERIC, attribute_weights={"kernel": 0.5}),
        "forgetting": nb.NaiveBayes(
            FullExponential, ignore=NUMERIC, priors="uniform", half_life="auto"
        ),
        "online": nb.NaiveBayes(
            attribute_weights="online", half_life=30, costs={"q": 3}, new_attributes="add"
        ),
    }
    for name, model in models.items():
        model.build_classifier(mixed(0).header).add_attribute(*map(nb.Attribute, NUMERIC))
        model.update_classifier(rows_of(1, 50)).save(FOLDER / f"version_{VERSION}_{name}.json")
        rows = rows_of(2, 3)
        before = model.distributions_for_instances(rows).tolist()
        after = model.update_classifier(rows).distributions_for_instances(rows).tolist()
        answers[f"version_{VERSION}_{name}"] = {"rows": rows, "before": before, "after": after}
    (FOLDER / "answers.json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    main()
