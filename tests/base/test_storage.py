"""Files that are written whole. tests/runner/test_files.py has damage and full disks."""

from concurrent.futures import ThreadPoolExecutor

from atron.base.storage import write_whole, writing_whole


def test_of_two_writers_to_one_path_the_last_to_finish_wins(tmp_path):
    with writing_whole(path := tmp_path / "file") as slow:
        slow.write(b"slow")
        slow.flush()
        write_whole(path, b"the quick one")
        assert path.read_bytes() == b"the quick one"
        slow.write(b"er")
    assert path.read_bytes() == b"slower"
    assert [*tmp_path.iterdir()] == [path]


def test_a_file_is_whole_at_every_moment_of_a_race(tmp_path):
    path, contents = tmp_path / "file", [bytes([n]) * 3000 * n for n in range(1, 5)]

    def write(content):
        for _ in range(50):
            write_whole(path, content)
            assert path.read_bytes() in contents

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, contents))
    assert [*tmp_path.iterdir()] == [path]


def test_the_draft_of_a_killed_writer_is_used_again(tmp_path):
    with writing_whole(path := tmp_path / "file"):
        (draft,) = tmp_path.iterdir()
    draft.write_bytes(b"what a killed writer has left")
    write_whole(path, b"new")
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == {path: b"new"}
