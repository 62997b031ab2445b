"""Reports of a published study."""

import json
import shlex

import undertold
from analysis.reports.contents import compose
from analysis.study.settings import write_settings
from tests import made_up


def test_a_published_report_holds_only_what_was_published_and_verifies(later, written, tmp_path, cli):
    undertold.publish(later, public := tmp_path / "public")
    undertold.report(public, file := tmp_path / "report.html")
    text, report = file.read_text(encoding="utf-8"), compose(undertold.open_study(public))
    assert "were audited together" in text
    assert "undertold publish" not in text
    unapproved = [word for words in made_up.THEMES.values() for word in words.split() if len(word) > 7]
    receipts = report.receipts.model_dump_json()
    assert [word for word in [*unapproved, made_up.RARE_NAME] if word in receipts] == []

    source = json.loads((written / "receipts.json").read_bytes())["figures"][0]["data"]["records"]
    assert source in {one.data.records for one in report.receipts.figures}
    for one in report.receipts.figures:
        _, verb, _, *options = shlex.split(one.command)
        printed = json.loads(cli(verb, public, *options, "--format", "json").stdout)
        assert [[row[name] for name in one.columns] for row in printed] == one.rows
    assert cli("verify", public, file).returncode == 0
    assert "Give the published one" in cli("verify", later, file).stderr

    undertold.publish(later, public, again=True)
    assert cli("verify", public, file).returncode == 0

    write_settings(later, {"policy": {"min_count": 20}})
    undertold.publish(later, public, again=True)
    tighter = cli("verify", public, file)
    assert (tighter.returncode, "min_count from 10 to 20" in tighter.stderr) == (1, True), tighter.stderr
