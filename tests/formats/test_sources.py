"""Paths, open files, pipes and compression; memory and limits."""

import builtins
import gzip
import io
import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from nbframe import DataError
from nbframe.data import labels
from nbframe.formats import limits, load_arff, load_data, save_data, stream_arff, stream_data
from nbframe.formats.source import GrowingFile, LineBlock
from tests.formats.helpers import arff, as_file, csv, everything, reading, values
from tests.paths import SAMPLES

ARFF = "@relation t\n@attribute x real\n@attribute k {plum,teal}\n@data\n"
CSV = "x,k\n"
ROWS = "1.5,plum\n2.5,teal\n"
EXPECTED = [(1.5, "plum"), (2.5, "teal")]
both_formats = pytest.mark.parametrize("head", [ARFF, CSV], ids=["arff", "csv"])


def python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=True, timeout=120, **options).stdout


@both_formats
@pytest.mark.parametrize("codec", ["gzip", "bz2", "zstd", "lz4"])
def test_compressed_files(tmp_path, head, codec):
    with pa.output_stream(tmp_path / "rows.data", compression=codec) as file:
        file.write(f"% remark\n{head}{ROWS}".encode())
    assert values(load_data(tmp_path / "rows.data")) == EXPECTED


@both_formats
def test_open_files_are_read_and_left_open(head):
    text = head + ROWS
    for file in (io.StringIO(text), as_file(text), as_file(gzip.compress(text.encode()))):
        assert values(load_data(file)) == EXPECTED
        assert not file.closed


def test_gzip_on_standard_input():
    code = "from nbframe.formats import stream_data; print(len(stream_data('-').read()))"
    assert int(python(code, input=gzip.compress((CSV + ROWS * 50_000).encode()))) == 100_000


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "cut.arff.gz").write_bytes(gzip.compress((ARFF + ROWS * 99).encode())[:-20])
    for name, cause in [("none", "no such file"), (".", "a folder"), ("cut.arff.gz", "be read")]:
        with pytest.raises(DataError, match=cause):
            load_arff(tmp_path / name)


def test_a_header_picks_the_class_of_an_arff_file_by_name():
    for names, index in [("k,x", 0), ("x,other", None)]:
        header = csv(f"{names}\n").header
        assert load_data(as_file(ARFF), header=header).header.class_index == index


@both_formats
def test_files_are_closed(tmp_path, monkeypatch, head):
    path = tmp_path / "rows"
    path.write_text(head + ROWS * 50_000 + "bad,plum\n" + ROWS * 50_000)
    opened, real_open = [], open

    def watched_open(name, *arguments, **options):
        file = real_open(name, *arguments, **options)
        opened.extend([file] if name == path else [])
        return file

    monkeypatch.setattr(builtins, "open", watched_open)
    with reading(bulk=True, block_bytes=50_000):
        stream_data(path)
        next(stream_data(path))
        with pytest.raises(DataError) as bad_row:
            load_data(path)
        with pytest.raises(DataError) as bad_class:
            stream_data(path, "none")
    assert bad_row.value is not bad_class.value  # Their tracebacks are still held.
    assert [file.closed for file in opened] == [True] * 4


def test_errors_far_into_a_large_file(tmp_path):
    path = tmp_path / "large.arff"
    path.write_text(ARFF + f"% remark\n{ROWS * 99}\n" * 2000 + "1,Teal\n" + ROWS)
    with pytest.raises(DataError, match=r"large\.arff:400005: attribute 'k' is 'Teal'.*'teal'"):
        load_arff(path)
    stream = stream_arff(path).skip(396_001)
    assert [(row["x"], row.line) for row in stream] == [(1.5, 400_006), (2.5, 400_007)]


@both_formats
def test_reading_goes_on_after_a_bad_row(head):
    seen = everything(lambda: stream_data(as_file(f"{head}1,plum\nx,plum\n1\n2,teal\n3,teal\n")))
    assert [type(item) for item in seen] == [tuple, str, str, tuple, tuple]


@pytest.mark.parametrize("mode", ["rb", "r"])
@pytest.mark.parametrize(
    ("head", "options"),
    [(ARFF, {}), (CSV, {}), (CSV, {"header": arff(ARFF).header}), ("", {"names": ["x", "k"]})],
)
def test_a_row_on_a_pipe_is_handed_on_at_once(monkeypatch, mode, head, options):
    monkeypatch.setattr("nbframe.formats.csv.layout.PATIENCE_SECONDS", 0.01)
    out, into = os.pipe()
    with open(out, mode) as file, ThreadPoolExecutor(1) as pool, open(into, "wb", 0) as writer:
        writer.write(f"{head}1.5,plum\n".encode())
        stream = pool.submit(stream_data, file, **options).result(20)
        assert pool.submit(next, stream).result(20) == {"x": 1.5, "k": "plum"}
        writer.write(b"2.5,teal\r\n3.")
        assert pool.submit(next, stream).result(20) == {"x": 2.5, "k": "teal"}
        writer.write(b"5,plum\n")
        assert pool.submit(next, stream).result(20) == {"x": 3.5, "k": "plum"}


@both_formats
def test_ten_times_the_rows_take_the_same_memory(tmp_path, head):
    def peak(repeats):
        (tmp_path / "rows").write_text(head + ROWS * repeats)
        tracemalloc.start()
        with reading(bulk=True, block_bytes=20_000):
            rows = sum(map(len, stream_data(tmp_path / "rows").chunks()))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert rows == 2 * repeats
        return most

    peak(10)  # Imports are not the stream's memory.
    assert peak(300_000) < 1.5 * peak(30_000)


def test_heavy_packages_are_imported_only_when_needed(tmp_path):
    code = (
        "import sys; from nbframe.formats import load_data; load_data(sys.argv[1]);"
        "print(*{'pyarrow', 'scipy', 'arff', 'pandas', 'nbframe.formats.csv'} & set(sys.modules))"
    )
    (tmp_path / "dense.csv").write_text(CSV + ROWS * 50_000)
    (tmp_path / "sparse.arff").write_text(ARFF + "{0 1.5,1 teal},{2}\n{0 ?}\n" * 50_000)
    assert python(code, SAMPLES / "penguins.arff").split() == []
    assert set(python(code, tmp_path / "dense.csv").split()) == {b"pyarrow", b"nbframe.formats.csv"}
    assert set(python(code, tmp_path / "sparse.arff").split()) == {b"pyarrow", b"scipy"}


UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
from nbframe import DataError
from nbframe.formats import load_data
for path in sys.argv[1:]:
    try:
        load_data(path)
    except DataError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it caps the memory as Linux does")
def test_limits_are_refused_under_a_memory_cap(tmp_path):
    strings = "".join(f"@attribute s{j} string\n" for j in range(5000))
    files = {
        "line.arff": (ARFF + "1" * (limits.LINE_BYTES + 1), ":5: this line is longer than"),
        "full.arff": (ARFF + "ab," * (limits.LINE_BYTES // 3 - 1), ":5: this line is longer"),
        "within.arff": (ARFF + "ab," * 2_900_000, ":5: this row has 2900000 values"),
        "quote.csv": ('x,k\n1,p\n"' + f"{'1' * 99_999}\n" * 400, ":3: a quote"),
        "wide.arff": ("@attribute a real\n" * (limits.ATTRIBUTES + 1), "more attributes than"),
        "wide.csv": ("a," * limits.ATTRIBUTES + "k\n", "more columns than"),
        "deep.arff": ("@attribute b relational\n" * 5000, ":9: relational attributes nest"),
        "texts.arff": (f"{strings}@data\n" + "{}\n" * 100_000, "limit of 20,000,000 strings"),
    }
    for name, (text, _) in files.items():
        (tmp_path / name).write_text(text)
    messages = python(UNDER_A_CAP, *files, cwd=tmp_path, text=True).splitlines()
    for message, (_, cause) in zip(messages, files.values(), strict=True):
        assert cause in message


@pytest.mark.skipif(sys.platform != "linux", reason="it caps the memory as Linux does")
def test_a_wide_dense_file_loads_under_a_memory_cap(tmp_path):
    names = ",".join(f"c{j}" for j in range(60_000))
    (tmp_path / "wide.csv").write_text(f"{names}\n" + f"{'1,' * 59_999}p\n" * 3)
    code, one_thread = UNDER_A_CAP.replace("2 << 30", "400 << 20"), {"OPENBLAS_NUM_THREADS": "1"}
    assert python(code, tmp_path / "wide.csv", env=os.environ | one_thread) == b""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak as Linux gives it")
def test_a_wide_sparse_file_is_cross_validated_in_under_a_gigabyte(tmp_path):
    head = "".join(f"@attribute w{j} {{0,1}}\n" for j in range(50_001))
    rows = ["{" + ",".join(f"{j} 1" for j in range(i, 50_001, 500)) + "}\n" for i in range(500)]
    (tmp_path / "wide.arff").write_text(f"{head}@data\n{''.join(rows) * 40}")
    code = (
        "import sys, nbframe as nb; nb.cross_validate(nb.NaiveBayes(), nb.load_arff(sys.argv[1]));"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    assert int(python(code, tmp_path / "wide.arff")) * 1024 < 1e9


def test_a_wide_sparse_file_stays_sparse():
    head = "".join(f"@attribute w{j} {'real' if j % 2 else '{0,1}'}\n" for j in range(50_000))
    row = "{" + ",".join(f"{j} 1" for j in range(0, 50_000, 499)) + "}\n"
    data = arff(f"@relation t\n{head}@data\n{row * 5000}")
    assert (data.matrix.shape, data.matrix.nnz, data.columns) == ((5000, 50_000), 505_000, {})


@pytest.mark.parametrize("bulk", [False, True])
@pytest.mark.parametrize(
    ("done", "rest"),
    [
        ("t,k\na,p\nb,q\n", '"one\ntwo\nthree",p\n'),
        ('{"t": "a", "k": "p"}\n{"t": "b", "k": "q"}\n', '{"t": "c", "k": "p"}\n'),
    ],
)
def test_a_growing_file_leaves_its_unfinished_row_for_the_next_run(done, rest, bulk):
    for cut in range(len(rest) + 1):
        file = GrowingFile(io.BytesIO((done + rest[:cut]).encode()))
        with reading(bulk):
            assert len(stream_data(file).read()) == 2 + (cut == len(rest))
        assert file.has_unfinished_line == (0 < cut < len(rest))


def test_parquet_may_be_marked_as_growing(tmp_path):
    data = load_data(io.StringIO("x,k\n1,p\n2,q\n"))
    save_data(data, tmp_path / "rows.parquet")
    assert list(stream_data(GrowingFile(tmp_path / "rows.parquet"))) == list(data)


@pytest.mark.parametrize("tile", [1, 2, 3, 100])
def test_line_ends_are_found_across_tiles(monkeypatch, tile):
    monkeypatch.setattr("nbframe.formats.source._TILE_BYTES", tile)
    lines = ["a\r\n", "\r", "bc\r", "\r\n", "\n", "d\n", "e\r"]
    block = LineBlock("".join(lines).encode(), 1)
    assert (block.size, list(block.lines())) == (len(lines), lines)


@pytest.mark.parametrize("line", ["u{},p\n", '{{"id": "u{}", "k": "p"}}\n'], ids=["csv", "jsonl"])
def test_a_stream_of_ever_new_ids_holds_few_of_them(monkeypatch, line):
    monkeypatch.setattr(labels, "MOST_KEPT_LABELS", 100)
    ids = [f"u{i}" for i in range(6000)]
    text = "id,k\n" * line.startswith("u") + "".join(map(line.format, range(6000)))
    with reading(bulk=False, block_bytes=2000):
        assert stream_data(as_file(text)).read().header.attribute("id").labels == tuple(ids)
        chunks = list(stream_data(as_file(text)).chunks(keep_labels=False))
        assert [row["id"] for chunk in chunks for row in chunk] == ids
        for chunk in chunks[1:]:
            assert len(chunk.header.attribute("id").labels) <= 100 + len(chunk)
            assert chunk.header.attribute("id").declared_labels == ()
        stream = stream_data(as_file(text))
        assert [next(stream)["id"] for _ in range(4000)] == ids[:4000]
        assert len(stream.header.attribute("id").labels) < 1000
        assert [row["id"] for row in stream.read()] == ids[4000:]
