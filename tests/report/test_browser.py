import json
import os
import re
import shutil
import socket
import subprocess

import pytest

import nbframe as nb
from nbframe.report import save_report
from tests.report.samples import built, odd_table

BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
pytestmark = pytest.mark.skipif(BROWSER is None, reason="Chromium is not installed")

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--enable-logging=stderr"),
    "--host-resolver-rules=MAP * ~NOTFOUND",  # A request is logged, but goes nowhere.
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


def opened(page):
    """Return the document as the browser built it, its console's lines, and what it requested."""
    log = page.with_suffix(".json")
    own = [f"--user-data-dir={page.parent / 'profile'}", f"--log-net-log={log}", "--dump-dom"]
    run = subprocess.run(
        [BROWSER, *FLAGS, *own, page.as_uri()],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=True,
    )
    events = [event.get("params", {}) for event in json.loads(log.read_bytes())["events"]]
    # The browser's own requests have no initiator.
    requests = {e["url"] for e in events if e.get("initiator", "not an origin") != "not an origin"}
    return run.stdout, re.findall(r".*:CONSOLE.*", run.stderr), requests


def test_the_page_opens_without_errors_or_requests(tmp_path):
    data = odd_table()
    model = built(data)
    save_report(tmp_path / "page.html", nb.cross_validate(model, data), model, data)
    document, console, requests = opened(tmp_path / "page.html")
    assert (console, requests) == ([], set())
    assert document.count("<svg") == 3 + 5
    assert "<script" not in document
    assert ">日本語</text>" in document


def test_errors_and_requests_would_be_noticed(tmp_path):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))  # Held, but not listening, so the request is refused at once.
        address = f"http://127.0.0.1:{own.getsockname()[1]}/x"
        (tmp_path / "bad.html").write_text(f'<svg><path d="?"/></svg><img src="{address}">')
        _, console, requests = opened(tmp_path / "bad.html")
    assert any("<path>" in line for line in console)
    assert requests == {address}
