import contextlib
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from atron.base.errors import AtronError
from atron.monitor.log import Log, LogWriter, encode, gap, header, segments

HEADER = header(7, {"things": {}})


def tick(number):
    said = {"event": "said", "robot": "r1", "word": number % 32, "saw": ["ライオン"]}
    return {
        "kind": "tick",
        "tick": number,
        "weather": "clear",
        "night": False,
        "robots": {"r1": [number / 4, 1.5]},
        "things": [["lion", 2.0, 3.0]] * (number % 7),
        "events": [said],
    }


def write(folder, ticks, **options):
    with LogWriter(folder, HEADER, **options) as writer:
        for number in ticks:
            writer.append(encode(tick(number)))
            writer.flush()
    return folder / "world.jsonl"


def numbers(folder, *bounds):
    return [record["tick"] for record in Log(folder).ticks(*bounds)]


@pytest.fixture(scope="module", params=[2**30, 150_000], ids=["plain", "segments"])
def long_log(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("log")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(segments, "FRAME_BYTES", 20_000)
        write(folder, range(1, 3001), segment_bytes=request.param)
    return folder


def test_a_stranger_reads_plain_json_lines(tmp_path):
    lines = write(tmp_path, range(1, 4)).read_text(encoding="utf-8").splitlines()
    assert list(map(json.loads, lines)) == [HEADER, tick(1), tick(2), tick(3)]


@given(start=st.integers(1, 3010), length=st.integers(0, 900))
def test_a_seek_finds_exactly_the_ticks_asked_for(long_log, start, length):
    expected = [tick(number) for number in range(start, min(start + length, 3000) + 1)]
    assert list(Log(long_log).ticks(start, start + length)) == expected


def test_a_seek_reads_little_of_the_file(long_log, monkeypatch):
    decoded = []
    monkeypatch.setattr("orjson.loads", lambda line: decoded.append(line) or json.loads(line))
    assert numbers(long_log, 1700, 1700) == [1700]
    assert 0 < len(decoded) < 100


def test_ticks_are_found_by_a_word_in_them(tmp_path):
    with LogWriter(tmp_path, HEADER) as writer:
        for number in range(1, 501):
            writer.append(encode(tick(number) | ({"weather": "hail"} if number % 99 == 0 else {})))
    assert [record["tick"] for record in Log(tmp_path).mentioning("hail", 100, 396)] == [
        198,
        297,
        396,
    ]


def test_segments_hold_everything_and_any_zstd_tool_reads_them(tmp_path):
    newest = write(tmp_path, range(1, 2001), segment_bytes=100_000)
    files = sorted((tmp_path / "segments").iterdir())
    assert len(files) > 2
    assert sum(file.stat().st_size for file in files) < 0.2 * 100_000 * len(files)
    found = []
    for opened in [*map(zstandard.open, files), newest.open("rb")]:
        with opened as file:
            first, *rest = map(json.loads, file.read().splitlines())
        assert first == HEADER
        found += rest
    assert found == [tick(number) for number in range(1, 2001)]


def test_a_gap_stands_for_its_ticks(tmp_path):
    write(tmp_path, [1, 2])
    with LogWriter(tmp_path, HEADER) as writer:
        writer.append(encode(gap(3, 900)))
        assert writer.last_tick == 900
    write(tmp_path, [901])
    assert list(Log(tmp_path).records(500)) == [gap(3, 900), tick(901)]
    assert numbers(tmp_path) == [1, 2, 901]


@given(cut=st.integers(2, len(encode(tick(5)))))
def test_a_torn_last_line_is_passed_over_and_then_written_anew(tmp_path_factory, cut):
    folder = tmp_path_factory.mktemp("torn")
    path = write(folder, range(1, 6))
    whole = path.read_bytes()
    path.write_bytes(whole[:-cut])
    assert (numbers(folder), Log(folder).last_tick) == ([1, 2, 3, 4], 4)
    assert write(folder, [5]).read_bytes() == whole


@pytest.mark.parametrize("ticks", [[], [1, 2]])
def test_a_last_line_that_lacks_only_its_newline_counts(tmp_path, ticks):
    path = write(tmp_path, ticks)
    path.write_bytes(path.read_bytes().rstrip())
    assert (numbers(tmp_path), Log(tmp_path).last_tick) == (ticks, len(ticks))
    write(tmp_path, [len(ticks) + 1])
    assert numbers(tmp_path) == [*ticks, len(ticks) + 1]


def test_a_line_that_is_finished_while_it_is_read_does_no_harm(tmp_path):
    path, line = write(tmp_path, [1]), encode(tick(2))
    with path.open("ab", buffering=0) as file:
        file.write(line[:20])
        records = Log(tmp_path).records()
        assert next(records) == tick(1)
        file.write(line[20:])
        assert list(records) in ([], [tick(2)])


def test_a_log_saved_by_an_editor_reads_the_same(tmp_path):
    path = write(tmp_path, range(1, 300))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert numbers(tmp_path, 250) == list(range(250, 300))
    assert (Log(path).header, Log(path).last_tick) == (HEADER, 299)


def test_there_is_one_writer_at_a_time_and_one_run_in_a_log(tmp_path):
    with LogWriter(tmp_path, HEADER), pytest.raises(AtronError, match="another process"):
        LogWriter(tmp_path, HEADER)
    with pytest.raises(AtronError, match="another run"):
        LogWriter(tmp_path, header(8, {}))
    write(tmp_path, [1])
    assert numbers(tmp_path) == [1]


@contextlib.contextmanager
def no_file_beyond(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_leaves_the_file_whole_and_loses_nothing(tmp_path):
    path = write(tmp_path, [1, 2])
    before = path.read_bytes()
    with LogWriter(tmp_path, HEADER) as writer:
        writer.append(encode(tick(3)) + encode(tick(4)))
        with pytest.raises(AtronError, match="cannot write"), no_file_beyond(len(before) + 50):
            writer.flush()
        assert path.read_bytes() == before
    assert numbers(tmp_path) == [1, 2, 3, 4]


def test_a_segment_that_cannot_be_packed_stays_readable(tmp_path):
    segments.adopt(write(tmp_path, range(1, 500)), 499)
    with no_file_beyond(100):
        segments.pack(tmp_path)
    assert [path.suffix for path in (tmp_path / "segments").iterdir()] == [".jsonl"]
    assert numbers(tmp_path) == list(range(1, 500))  # with no world.jsonl, as after a crash there
    write(tmp_path, [500])
    assert [path.suffix for path in (tmp_path / "segments").iterdir()] == [".zst"]
    assert numbers(tmp_path) == list(range(1, 501))


WRITER = """
import itertools, sys
from atron.monitor.log import LogWriter, encode, header
rest = {"weather": "clear", "night": False, "robots": {}, "things": [], "events": []}
with LogWriter(sys.argv[1], header(7, {}), segment_bytes=20_000) as writer:
    for number in itertools.count(writer.last_tick + 1):
        writer.append(encode({"kind": "tick", "tick": number, **rest}))
        writer.flush()
        if number % 300 == 0:
            print(flush=True)
"""


def test_no_tick_is_lost_or_doubled_by_readers_and_sigkill_amid_new_segments(tmp_path):
    for _ in range(4):
        command = [sys.executable, "-c", WRITER, tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            try:
                writer.stdout.readline()
                start = max(1, Log(tmp_path).last_tick - 500)
                seen = numbers(tmp_path, start)
            finally:
                os.kill(writer.pid, signal.SIGKILL)
        assert seen == list(range(start, seen[-1] + 1))
    assert numbers(tmp_path) == list(range(1, Log(tmp_path).last_tick + 1))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "there is no run in"),
        (b"", "does not begin with the header"),
        (b"tick,x\n1,2\n", "does not begin with the header"),
        (encode(HEADER | {"format": 2}), "format 2.*upgrade"),
        (encode(HEADER) + encode(tick(1)) * 2, "tick 1 is out of order after 1"),
        (encode(HEADER) + b"{oops\n" + encode(tick(2)), "a line is damaged: '{oops"),
        (
            encode(HEADER) + encode(tick(1) | {"robots": {"r1": [1]}}),
            "tick 1 is damaged at robots.r1",
        ),
    ],
)
def test_what_is_no_log_is_named(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "world.jsonl").write_bytes(content)
    with pytest.raises(AtronError, match=cause):
        numbers(tmp_path)


def test_the_stored_log_of_format_1_opens():
    log = Log(Path(__file__).parents[1] / "stored" / "log-v1")
    assert (log.header["format"], log.header["seed"], log.last_tick) == (1, 1, 120)
    assert [record["tick"] for record in log.ticks()] == [*range(1, 101), *range(111, 121)]
    assert next(log.ticks(60))["absent"] == ["r2"]
