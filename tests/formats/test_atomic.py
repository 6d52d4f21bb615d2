"""Replacing files: owners, descriptors, network shares and files that are in use."""

import errno
import os
import stat
import subprocess
import sys
from unittest import mock

import pytest

from nbframe.formats import atomic
from nbframe.formats.atomic import FileInUseError, drafts, replacing

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")
as_root = pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="only root sets owners")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "file").write_text("old")
    return tmp_path / "file"


def replace(path):
    with replacing(path) as file:
        file.write(b"new")


@as_root
def test_the_owner_group_and_permissions_are_kept(path):
    os.chown(path, 1234, 5678)
    path.chmod(0o640)
    os.utime(path, (0, 0))
    with replacing(path):
        pass
    new = path.stat()
    assert (new.st_uid, new.st_gid, stat.S_IMODE(new.st_mode)) == (1234, 5678, 0o640)
    assert new.st_mtime > 0


@as_root
def test_a_group_that_cannot_be_kept_gets_no_new_access(path, monkeypatch):
    os.chown(path, 0, 5678)
    path.chmod(0o664)
    monkeypatch.setattr(os, "chown", mock.Mock(side_effect=PermissionError))
    replace(path)
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o644)


@posix
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "link"])
def test_standard_output_is_appended_to_in_order(path, name):
    (path.parent / "link").symlink_to("/dev/stdout")
    code = (
        "import io, sys, nbframe as nb; print(' before')\n"
        "nb.save_csv(nb.load_csv(io.StringIO('x,k\\n1,a')), sys.argv[1]); print('after')"
    )
    with path.open("a") as log:
        subprocess.run([sys.executable, "-c", code, name], stdout=log, cwd=path.parent, check=True)
    assert path.read_text() == "old before\nx,k\n1,a\nafter\n"


@pytest.mark.parametrize("number", [errno.EINVAL, errno.EACCES, errno.EIO])
def test_a_folder_that_cannot_be_synced_does_not_fail_the_save(path, monkeypatch, number):
    monkeypatch.setattr(os, "fsync", mock.Mock(side_effect=[None, OSError(number, "No sync")]))
    replace(path)
    assert path.read_text() == "new"


def test_a_file_system_without_syncing_or_permissions(path, monkeypatch):
    for name in ("fsync", "chmod"):
        monkeypatch.setattr(os, name, mock.Mock(side_effect=OSError(errno.ENOTSUP, "Unsupported")))
    replace(path)
    assert path.read_text() == "new"


def test_a_draft_that_does_not_reach_the_disk_fails_the_save(path, monkeypatch):
    monkeypatch.setattr(os, "fsync", mock.Mock(side_effect=OSError(errno.EIO, "Disk error")))
    with pytest.raises(OSError, match="Disk error"):
        replace(path)
    assert (path.read_text(), drafts(path)) == ("old", [])


def test_a_file_that_is_briefly_in_use_is_waited_for(path, monkeypatch):
    in_use = PermissionError(errno.EACCES, "Access is denied")
    rename = mock.Mock(wraps=os.replace, side_effect=[in_use, in_use, mock.DEFAULT])
    monkeypatch.setattr(os, "replace", rename)
    replace(path)
    assert path.read_text() == "new"


def test_a_file_that_stays_in_use_is_left_as_it_was(path, monkeypatch):
    monkeypatch.setattr(atomic, "WAIT_SECONDS", 0.05)
    monkeypatch.setattr(os, "replace", mock.Mock(side_effect=PermissionError(errno.EACCES, "No")))
    with pytest.raises(FileInUseError, match="Another program") as caught:
        replace(path)
    assert (caught.value.filename, path.read_text(), drafts(path)) == (str(path), "old", [])
