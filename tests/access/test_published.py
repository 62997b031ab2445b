"""A published study opens to anyone, anywhere, with only the pages that it can serve."""

import sys

import undertold
from pages.kit.navigation import ENTRIES
from tests import dashboard
from tests.access.plain import ask, cookie, read

SERVED = {"overview", "data_quality", "heatmap", "regression", "atlas", "trends", "county_map", "double_lasso"}
SERVED |= {"sensitivity", "word_probes", "pronouns", "present", "report"}


def test_a_published_study_needs_no_token_and_offers_no_records_even_with_one(restricted, tmp_path):
    undertold.publish(restricted, published := tmp_path / "published")

    def serve(port):
        return [sys.executable, "-m", "undertold", "serve", published, f"--port={port}", "--url=https://open.example"]

    env = dashboard.environment(HF_HUB_CACHE=str(tmp_path / "models"))
    with dashboard.serving(command=serve, env=env) as server:
        assert ask(server, "/heatmap", Host="open.example", X_Forwarded_For="192.0.2.1").status == 200
        for script, entry in ENTRIES.items():
            sent = read(server, entry.address * (script != "overview"))
            assert ("Go to the overview" not in sent) == (script in SERVED), script
            for unwanted in (str(tmp_path), "file_uploader", "Something went wrong", 'label: "Download"'):
                assert unwanted not in sent, (script, unwanted)

        owner = {"Cookie": cookie(server)}
        assert "What would you like to study?" in read(server, "new-study", **owner)
        assert "holds fixed tables and no records" in read(server, "coding", **owner)
        probes = read(server, "word-probes", **owner)
        assert "General English" in probes
        assert "narratives" not in probes.partition("What has a model learned")[2]
        assert "A file or folder" not in probes
