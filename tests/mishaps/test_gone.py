"""What was there a moment ago: the study's folder, a file's header, the network."""

import socket

import pytest

import undertold
from analysis.errors import StudyError
from tests.mishaps.parsers import TORN_HEADER


def test_a_study_that_moves_while_it_is_open_says_so(study, tmp_path):
    study.folder.rename(tmp_path / "elsewhere")
    with pytest.raises(StudyError, match="folder is gone"):
        undertold.open_study(study.folder, build=study.build.id)


def test_an_array_with_a_torn_header_is_named(study):
    (study.build.stages["assignment"].folder / "bits.npy").write_bytes(TORN_HEADER)
    with pytest.raises(StudyError, match=r"bits\.npy"):
        undertold.prevalence(study.folder, by="sex")


def test_offline_a_download_fails_with_our_message_alone(cli, caplog, monkeypatch, tmp_path):
    def unreachable(*_, **__):
        raise socket.gaierror(socket.EAI_AGAIN, "")

    monkeypatch.setattr(socket, "getaddrinfo", unreachable)
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    refused = cli("analogy", "nobody/no-model", "he", "king", "she", "--download")
    assert refused.returncode == 2
    assert "Check the internet connection" in refused.stderr
    assert "Retrying" not in refused.stderr + caplog.text
