import errno
import os
import stat

import pytest

from analysis.errors import StudyError
from analysis.study import shelf


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("UNDERTOLD_HOME", str(tmp_path))
    return tmp_path


def test_an_upload_is_private_and_goes_when_it_is_dropped(home):
    upload = shelf.Upload("../deaths: 2019.csv", b"id\n1\n")
    path = upload.path
    assert path.parent.parent == home / "uploads"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    del upload
    assert not path.exists()


def test_a_new_study_never_takes_another_ones_folder():
    names = [shelf.begin_study(title, {}, {}).name for title in ("Deaths, 2019", "deaths 2019", "Demo", "../")]
    assert names == ["deaths-2019", "deaths-2019-2", "demo-2", "study"]


def test_a_build_that_never_finished_leaves_no_copy_of_the_upload():
    upload = shelf.Upload("deaths.csv", b"id\n1\n")
    folder = shelf.begin_study("Deaths", {"file": str(upload.path)}, {})
    assert [path.read_bytes() for path in folder.glob("uploads/*/deaths.csv")] == [b"id\n1\n"]
    shelf.end_study(folder)
    assert not folder.exists()


def test_only_an_upload_that_the_study_does_not_name_is_dropped(home):
    upload, own = shelf.Upload("deaths.csv", b"id\n1\n"), home / "own.csv"
    own.touch()
    kept = [shelf.keep(home / "study", path) for path in (upload.path, upload.path, own)]
    (home / "study" / "study.toml").write_text(f"[[added]]\nfile = '{kept[0]}'\n")
    for path in kept:
        shelf.drop_if_unused(home / "study", path)
    assert [path.exists() for path in kept] == [True, False, True]


def test_what_a_stopped_server_left_is_swept_after_a_day(home):
    old, new = (shelf.Upload("deaths.csv", b"id\n1\n") for _ in range(2))
    begun, built = (shelf.begin_study("Deaths", {}, {}) for _ in range(2))
    (built / "study.toml").touch()
    for folder in (old.path.parent, begun, built):
        os.utime(folder, (0, 0))
    shelf.sweep()
    assert [path.exists() for path in (old.path, new.path, begun, built)] == [False, True, False, True]


def test_a_full_disk_is_explained_and_leaves_nothing_behind(home, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    upload = shelf.Upload("deaths.csv", b"id\n1\n")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StudyError, match="No space left"):
        shelf.begin_study("Deaths", {"file": str(upload.path)}, {})
    assert list((home / "studies").iterdir()) == []
