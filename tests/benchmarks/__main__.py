"""Time nbframe beside its peers: python -m tests.benchmarks [GROUP ...] [--scale S]."""

import argparse
import compileall
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import accuracy, growth, online, peers, streams, text
from tests.benchmarks.java import Unavailable
from tests.benchmarks.measure import best, duration
from tests.paths import ROOT

DEFAULT = [
    *(peers.loading, peers.loading_tables, peers.arrays, peers.scikit_learn),
    *(peers.one_row_at_a_time, online.estimators_by_row, online.plug_ins, online.bag_of_words),
    *(text.text, peers.explaining, peers.kernel, peers.whole_processes),
]
#: These print tables of their own, from the public data sets.
REPORTS = {"accuracy": accuracy.report, "streams": streams.accuracy, "text_accuracy": text.accuracy}
_LARGEST_TOLERANCE = 0.15


def compare(job, seconds, scale):
    """Print a job's row of the table, and return whether both sides did the same work."""
    try:
        runs = best([job.theirs, job.ours], seconds)[::-1]
    except Unavailable as reason:
        print(f"| {job.work} | {job.peer} | {reason} | | | | |")
        return True
    ours, theirs = (figure(run.result) for figure, run in zip(job.figures, runs, strict=True))
    # The models differ in their smoothing, which shows more on fewer rows.
    agree = abs(ours - theirs) <= min(job.tolerance / min(scale, 1) ** 0.5, _LARGEST_TOLERANCE)
    ratio = runs[1].seconds / runs[0].seconds
    cells = [
        job.work,
        job.peer,
        *(duration(run.seconds / job.per) for run in runs),
        f"{ratio:.{1 if ratio >= 3 else 2}f}×",
    ]
    cells.append(f"{job.target}×" + ("" if ratio >= job.target else ", missed"))
    cells.append(" / ".join(f"{run.megabytes:.0f}" for run in runs))
    print("|", " | ".join(cells), "|" if agree else f"| DIFFERENT: {ours}, {theirs}", flush=True)
    return agree


def main(arguments=None):
    groups = {group.__name__: group for group in [*DEFAULT, peers.weka_modes]}
    default = [group.__name__ for group in DEFAULT]
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks")
    others = ", ".join(["weka_modes", "growth", *REPORTS])
    parser.add_argument("groups", nargs="*", help=f"{', '.join(default)} (the default); {others}")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on every size")
    parser.add_argument("--seconds", type=float, default=2.0, help="how long to repeat each side")
    parser.add_argument("--no-java", action="store_true", help="skip the rows for Weka and MOA")
    options = parser.parse_args(arguments)
    if unknown := set(options.groups) - {*groups, "growth", *REPORTS}:
        parser.error(f"there is no group {unknown.pop()}")

    def size(full):
        return max(int(full * options.scale), 200)

    compileall.compile_dir(ROOT / "nbframe", quiet=1)  # As an installation does.
    agreed = []
    with tempfile.TemporaryDirectory() as folder:
        if chosen := [groups[name] for name in options.groups or default if name in groups]:
            print("| Work | Peer | nbframe | Peer | Ratio | Goal | Peak MB, nbframe / peer |")
            print("|---|---|--:|--:|--:|--:|--:|")
        for group in chosen:
            for job in group(Path(folder), size):
                if not (options.no_java and job.peer.startswith(("Weka", "MOA"))):
                    agreed.append(compare(job, options.seconds, options.scale))
        if "growth" in options.groups:
            growth.report(Path(folder), options.scale, options.seconds / 4)
    for name in options.groups:
        if name in REPORTS:
            REPORTS[name]()
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
