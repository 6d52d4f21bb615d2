"""Time and peak memory of a call or of a whole process."""

import ctypes
import gc
import json
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow


class Run(NamedTuple):
    seconds: float
    megabytes: float
    result: Any


def _status(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def call(work):
    """Run a function. Its memory is what the process grew by, where Linux can tell."""
    gc.collect()
    try:
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        before = _status("VmRSS")
    except OSError:
        before = None
    start = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - start
    if isinstance(result, Run):
        return result
    return Run(seconds, float("nan") if before is None else _status("VmHWM") - before, result)


# A child inherits its parent's peak, so a small process stands between.
_LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
if done.returncode:
    sys.exit(done.stderr)
print(json.dumps([seconds, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10), done.stdout]))
"""


def process(*command):
    """Run a command to its end; the result is its output."""
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    return Run(*json.loads(subprocess.run(launcher, stdout=subprocess.PIPE, check=True).stdout))


def nbframe(*arguments):
    return process(sys.executable, "-m", "nbframe", *arguments)


def release_memory():
    """Hand freed memory back to the system, or its reuse would hide the next call's needs."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def best(sides, seconds):
    """Run the sides in turn, each until it has had its time, and keep each one's fastest run."""
    runs = [[] for _ in sides]
    for turn in range(25):
        for side, own in zip(sides, runs, strict=True):
            if not turn:
                release_memory()
            if not turn or sum(run.seconds for run in own) < seconds:
                # Only the first result is kept, so that memory stays free.
                own.append(call(side) if not turn else call(side)._replace(result=None))
    return [own[0]._replace(seconds=min(run.seconds for run in own)) for own in runs]


def duration(seconds):
    unit, factor = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * factor:.3g} {unit}"
