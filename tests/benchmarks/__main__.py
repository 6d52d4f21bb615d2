"""Time nbframe beside its peers: python -m tests.benchmarks [GROUP ...] [--scale S]."""

import argparse
import compileall
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import accuracy, growth, peers
from tests.benchmarks.java import Unavailable
from tests.benchmarks.measure import best, duration
from tests.paths import ROOT


def compare(job, seconds, scale):
    """Print a job's row of the table, and return whether both sides did the same work."""
    try:
        runs = best([job.theirs, job.ours], seconds)[::-1]
    except Unavailable as reason:
        print(f"| {job.work} | {job.peer} | {reason} | | | | |")
        return True
    ours, theirs = (figure(run.result) for figure, run in zip(job.figures, runs, strict=True))
    # The models differ in their smoothing, which shows more on fewer rows.
    agree = abs(ours - theirs) <= job.tolerance / min(scale, 1) ** 0.5
    ratio = runs[1].seconds / runs[0].seconds
    cells = [
        job.work,
        job.peer,
        *(duration(run.seconds / job.per) for run in runs),
        f"{ratio:.1f}×",
    ]
    cells.append(f"{job.target}×" + ("" if ratio >= job.target else ", missed"))
    cells.append(" / ".join(f"{run.megabytes:.0f}" for run in runs))
    print("|", " | ".join(cells), "|" if agree else f"| DIFFERENT: {ours}, {theirs}", flush=True)
    return agree


def main(arguments=None):
    groups = {group.__name__: group for group in [*peers.GROUPS, peers.weka_modes]}
    default = [group.__name__ for group in peers.GROUPS]
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks")
    others = "weka_modes, growth, accuracy"
    parser.add_argument("groups", nargs="*", help=f"{', '.join(default)} (the default); {others}")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on every size")
    parser.add_argument("--seconds", type=float, default=2.0, help="how long to repeat each side")
    options = parser.parse_args(arguments)
    if unknown := set(options.groups) - {*groups, "growth", "accuracy"}:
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
            jobs = group(Path(folder), size)
            agreed += [compare(job, options.seconds, options.scale) for job in jobs]
        if "growth" in options.groups:
            growth.report(Path(folder), options.scale, options.seconds / 4)
    if "accuracy" in options.groups:
        accuracy.report()
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
