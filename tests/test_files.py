"""Every file is written in one way, which keeps who may read it."""

import os
import stat
import struct
from pathlib import Path

import pytest

from memoryforge_graph import Life, correct, forget, live, remember
from memoryforge_graph.errors import InputError
from memoryforge_graph.files import write_text
from tests.standin import StandInChat
from tests.support import ROOT

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a file away.")


def mode_of(file):
    return stat.S_IMODE(file.stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_an_edit_keeps_the_mode_even_through_a_link(nora_file, mode):
    nora_file.chmod(mode)
    (link := nora_file.with_name("link.json")).symlink_to(nora_file)
    note = remember(link, "Ann has a dog.", user="ann", on_conflict="allow")
    assert (mode_of(nora_file), link.is_symlink()) == (mode, True)
    forget(nora_file, note.id)
    assert mode_of(nora_file) == mode


def test_a_new_file_follows_the_umask(out):
    (usual := out.with_name("usual")).touch()
    write_text(out, "new")
    assert mode_of(out) == mode_of(usual)


def test_a_private_files_new_version_is_private_while_it_is_written(out, monkeypatch):
    out.touch(0o600)
    modes = []
    monkeypatch.setattr(os, "fsync", lambda file: modes.append(os.fstat(file).st_mode & 0o777))
    write_text(out, "secret")
    assert modes == [0o600]


@as_root
def test_an_edit_by_root_leaves_the_life_and_its_lock_to_their_owner(nora_file):
    os.chown(nora_file, 1234, 5678)
    remember(nora_file, "I bought a kite.", on_conflict="allow")
    assert {(f.stat().st_uid, f.stat().st_gid) for f in nora_file.parent.iterdir()} == {
        (1234, 5678)
    }


@as_root
def test_a_group_that_cannot_be_kept_passes_its_rights_to_no_other(out, monkeypatch):
    def refuse(*_):
        raise PermissionError

    out.touch(0o640)
    os.chown(out, -1, 5678)
    monkeypatch.setattr(os, "fchown", refuse)
    write_text(out, "secret")
    assert mode_of(out) == 0o600


def test_an_access_list_stays(out):
    name, anyone = "system.posix_acl_access", 0xFFFFFFFF
    # The owner, the user 1234, the group, the mask and the others.
    entries = [(1, 6, anyone), (2, 4, 1234), (4, 0, anyone), (16, 4, anyone), (32, 0, anyone)]
    wanted = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    out.touch()
    try:
        os.setxattr(out, name, wanted)
    except (OSError, AttributeError):
        pytest.skip("This file system has no access lists.")
    write_text(out, "secret")
    assert os.getxattr(out, name) == wanted


@pytest.mark.parametrize(
    "edit",
    [
        lambda file, model: remember(file, "I bought a kite.", model=model),
        lambda file, model: forget(file, "event-7"),
        lambda file, model: correct(file, "Jesse died in 1998", model=model, force=True),
        lambda file, model: live(file, 1, model=model),
        lambda file, model: Life.load(file).save(file),
    ],
    ids=["remember", "forget", "correct", "live", "save"],
)
def test_a_read_only_file_is_refused_before_any_call(out, edit):
    out.write_bytes(before := (ROOT / "tests/samples/truck-driver.json").read_bytes())
    out.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        edit(out, model := StandInChat())
    assert (out.read_bytes(), model.seen, list(out.parent.iterdir())) == (before, [], [out])


@pytest.mark.parametrize("name", ["notes.txt", "index.html", "other.json"])
def test_a_page_replaces_another_file_only_if_forced(run, nora_file, name):
    Path(name).write_text(mine := "<!doctype html><title>Mine</title>")
    code, _, said = run("show", nora_file, "--html", name)
    assert (code, "--force" in said, Path(name).read_text()) == (2, True, mine)
    assert run("show", nora_file, "--html", name, "--force")[0] == 0
    assert "Mullaghmore" in Path(name).read_text("utf-8")


def test_a_page_replaces_an_empty_file_or_a_page_but_never_its_life(run, nora_file):
    Path("page").touch()
    for life in ("example:truck-driver-quick", nora_file):
        assert run("show", life, "--html", "page")[0] == 0
    assert "Mullaghmore" in Path("page").read_text("utf-8")
    assert run("show", nora_file, "--html", nora_file, "--force")[0] == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "command"),
    [
        (
            "summary.json",
            ["simulate", "example:cook", "--goals", "g.txt", "--assistant", "a.py:bot"],
        ),
        ("results.json", ["eval", "companion", "example:cook"]),
        ("table.md", ["eval", "companion", "example:cook"]),
        ("report.txt", ["town", "example:cook", "example:nurse", "--days", 1]),
    ],
)
def test_a_command_replaces_nobody_elses_file_in_its_folder(run, server, name, command):
    Path("g.txt").write_text("Get a refund.")
    Path("a.py").write_text("bot = lambda messages: 'No.'")
    Path(name).write_text("{}")
    code, _, said = run(*command, "-o", ".", "--model", "stand-in", "--base-url", server.url)
    assert (code, Path(name).read_text()) == (2, "{}")
    assert f"{name} would be replaced" in said
