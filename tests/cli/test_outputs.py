"""Files that commands write: nothing is destroyed, and one failure loses nothing else."""

import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import run_command

from cardclash.envs.storage import replacing, write_file

DUEL = ["evaluate", "combat", "random", "random", "--games=10", "--no-exact"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and permissions")


@posix
@pytest.mark.parametrize("make_link", [os.symlink, os.link])
def test_a_link_is_written_through(tmp_path, make_link):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("something older and longer")
    make_link(target, link)
    write_file(link, "new")
    assert target.read_text() == "new" and link.samefile(target)
    assert sorted(tmp_path.iterdir()) == [link, target]


@posix
def test_a_dangling_link_gets_its_target(tmp_path):
    (link := tmp_path / "link").symlink_to("later/target")
    assert run_command(*DUEL, "--json", link)[0] == 0
    assert link.is_symlink() and json.loads((tmp_path / "later/target").read_text())["pairs"]


@posix
def test_a_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    assert run_command(*DUEL, "--csv", pipe)[0] == 0
    assert b"a,b,games" in os.read(reader, 10_000) and pipe.is_fifo()
    os.close(reader)


@posix
def test_a_device_stays_a_device(tmp_path):
    controller, terminal = os.openpty()
    (link := tmp_path / "terminal").symlink_to(os.ttyname(terminal))
    with ThreadPoolExecutor(1) as pool:
        heard = pool.submit(os.read, controller, 100)
        try:
            write_file(link, "hello")
        finally:
            os.close(terminal)
        assert heard.result() == b"hello" and link.is_symlink()
    os.close(controller)


@posix
def test_the_file_that_we_print_to_keeps_what_was_printed(tmp_path):
    path, saved = tmp_path / "log", os.dup(1)
    with path.open("wb") as log:
        os.dup2(log.fileno(), 1)
        try:
            os.write(1, b"table ")
            write_file(path, "json")
        finally:
            os.dup2(saved, 1)
            os.close(saved)
    assert path.read_text() == "table json"


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_file_keeps_its_permissions(tmp_path, mode):
    (path := tmp_path / "file").touch()
    path.chmod(mode)
    write_file(path, "new")
    assert stat.S_IMODE(path.stat().st_mode) == mode


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@posix
def test_the_longest_name_works_and_bad_places_fail_before_the_games(tmp_path):
    longest = "n" * os.pathconf(tmp_path, "PC_NAME_MAX")
    assert run_command(*DUEL, "--json", tmp_path / longest)[0] == 0
    (tmp_path / "loop").symlink_to("loop")
    for name in (f"{longest}n", f"new/{longest}n", f"{longest}n/file", f"{longest}/file", "loop"):
        code, out, errors = run_command(*DUEL, "--json", tmp_path / name)
        assert (code, out, errors.count("\n")) == (2, "", 1) and "cannot write" in errors
    assert run_command(*DUEL, f"--json={tmp_path}/a", f"--csv={tmp_path}/a/b")[:2] == (2, "")
    assert {path.name for path in tmp_path.iterdir()} == {longest, "loop"}


def test_every_file_is_tried_and_each_failure_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "agent.py").write_text(
        "import os\n"
        "def play(view):\n"
        "    os.makedirs('a.json', exist_ok=True), os.makedirs('b.html', exist_ok=True)\n"
        "    return view.legal_actions[0]\n"
    )
    files = ["--json=a.json", "--html=b.html", "--csv=c.csv", "--replays=games"]
    code, out, errors = run_command(*DUEL, "agent.py:play", *files)
    assert code == 2 and "rating" in out
    assert "cannot write a.json" in errors and "cannot write b.html" in errors
    assert (tmp_path / "c.csv").is_file() and len(list((tmp_path / "games").iterdir())) == 12


def test_samples_replace_only_earlier_samples(tmp_path):
    assert [run_command(*DUEL, "--replays", tmp_path)[0] for _ in range(2)] == [0, 0]
    (taken := min(tmp_path.iterdir())).write_text('{"my": "notes"}')
    code, out, errors = run_command(*DUEL, "--replays", tmp_path)
    assert code == 2 and "rating" in out and f"{taken.name} is there already" in errors
    assert taken.read_text() == '{"my": "notes"}'


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("solve combat --option hand_size=1 --json", "player_0 wins"),
        ("balance combat --agent random --games 10 --json", "drawn games"),
        ("bench combat --seconds 0.01 --num-envs 8 --path batch --json", "per second"),
        ("play combat --terminal --watch --agent random --save", "wins"),
    ],
)
def test_a_full_disk_loses_no_printed_result(tmp_path, monkeypatch, command, printed):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    code, out, errors = run_command(*command.split(), tmp_path / "out.json")
    assert code == 2 and printed in out and "out.json: No space left" in errors
    assert not list(tmp_path.iterdir())
