import csv
from pathlib import Path

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "arff_data"
SHARED = ROOT.parent / "shared"


def weka_table(name):
    """The rows of one of Weka's reference tables; none where the shared data is absent."""
    path = SHARED / "weka" / name
    if not path.exists():
        return []
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"))
