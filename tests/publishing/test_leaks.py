"""Plant a rare name and small cells, walk everything that leaves, and look for them."""

import io
import json
import re
import shutil
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import undertold
from analysis.bias.word_lists import Axis
from analysis.errors import UndertoldError
from analysis.places.question import Question
from analysis.topics.concepts import Concept
from analysis.views import asking
from analysis.views.subjects import Subject
from pages.kit.navigation import ENTRIES
from tests import dashboard, made_up
from tests.publishing.conftest import FREQUENT_NAME, RARE_SITE, SECRET_FILE, planted_records

NEVER = (made_up.RARE_NAME, "case-q")
"""What no result of either kind of study may hold: a name in three narratives, and the records' ids."""
NOT_PUBLISHED = (*NEVER, FREQUENT_NAME, RARE_SITE, SECRET_FILE, "county-deaths", "oxycodone", "alprazolam")
AXIS, CONCEPT = Axis(("river", "boat"), ("rent", "loan")), Concept("Water", ("river", "tide"))
COUNTS = ("records", "mentions", "events", "missing")
FILTERS = [(), (("manner", "Undetermined"),), (("sex", "Female"),), (("manner", "Undetermined"), ("sex", "Female"))]
# These ask about coders' answers, stored runs or typed words, and none about this study's records.
ELSEWHERE = {"codebook", "coding_progress", "search_accuracy", "code_prevalence", "corrected_count", "agreement"}
ELSEWHERE |= {"validation", "comparison", "speech", "association", "sweep", "atlas"}


def questions():
    """Every view, under each filter that it takes."""
    subjects, on = [Subject(topic) for topic in (1, 8)] + [Subject(concept="sedatives")], (("sex", None),)
    columns = ("manner", "sex", "site")
    filtered = {
        "contents": [{}],
        "lengths": [{"by": by} for by in columns],
        "sites": [{}],
        "heatmap": [{"by": by, "rows_shown": "unfolded"} for by in columns],
        "prevalence": [{"by": by, "subject": subjects[2], "adjust_length": True} for by in columns],
        "regression": [{"subject": one, "on": (*on, ("manner", None))} for one in subjects],
        "differences": [{"on": on}],
        "paperwork": [{"subject": subjects[2], "on": on}],
        "trend": [{"subject": subjects[0], "split": split} for split in (None, "manner")],
        "movers": [{}],
        "topic_gender": [{"axis": AXIS}],
        "concept_count": [{"concept": CONCEPT}],
        "concept_shares": [{"concept": CONCEPT, "by": "sex"}],
    }
    words = {"space": "study", "words": ("river", "pharmacy", "rent")}
    models = ("double_lasso", "picked_controls", "specification_curve", "kept_and_dropped", "sensitivity", "impact")
    plain = {name: [{}] for name in ("rows", "missing", "statement", "topics", "concepts", "county_tables")} | {
        **{name: [{"question": Question()}] for name in models},
        "topic_profile": [{"topic": topic} for topic in range(1, 9)],
        "county_map": [{"shows": "measure"}, {"measure": "deaths", "shows": "measure"}],
        "county_profile": [{"fips": "01001"}],
        "neighbours": [words],
        "analogy": [{"space": "study", "a": "river", "b": "boat", "c": "highway"}],
        **{name: [words | {"axis": AXIS}] for name in ("word_axis", "direct_bias")},
        **{name: [{"space": "study", "axis": AXIS}] for name in ("analogy_pairs", "removal")},
    }
    assert {*filtered, *plain, *ELSEWHERE} == set(asking.VIEWS)
    yield from ((name, one) for name, some in plain.items() for one in some)
    yield from ((name, one | {"where": where}) for name, some in filtered.items() for one in some for where in FILTERS)


def found_in(content, secrets):
    text = (content if isinstance(content, bytes) else content.encode()).lower()
    return [secret for secret in secrets if secret.lower().encode() in text]


def small_counts(table):
    """Give a table's counts of 1 to 9, with those that a count and its denominator give away."""
    counts = {name: pd.to_numeric(table[name]) for name in COUNTS if name in table}
    counts |= {f"not {name}": counts["records"] - counts[name] for name in counts if "records" in counts}
    return {name: small.tolist() for name, one in counts.items() if len(small := one[one.between(1, 9).fillna(False)])}


def small_in_words(text):
    """Find a small count as hovers and sentences write one."""
    return re.findall(r"(?<![\d,.])\b[1-9] of [\d,]+ (?:deaths|narratives|have)|\bof [1-9] (?:deaths|narratives)", text)


def unpacked(content):
    """Give a file's bytes and, if it is an Office file or Parquet, what is inside."""
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    return pd.read_parquet(io.BytesIO(content)).to_csv().encode() + content if content[:4] == b"PAR1" else content


def test_the_searches_find_what_was_planted(planted):
    records = planted_records()
    assert found_in(records.to_csv(), NOT_PUBLISHED[:4]) == list(NOT_PUBLISHED[:4])
    assert small_counts(records.groupby(["manner", "sex"]).size().to_frame("records"))
    assert small_in_words("Female: 3 of 1,200 deaths<br>")
    assert found_in(unpacked(next(planted.folder.glob("builds/*/records/narratives.parquet")).read_bytes()), NEVER)


@pytest.mark.parametrize("kind", ["planted", "published"])
def test_no_view_figure_or_export_has_them(request, kind):
    study, answered = request.getfixturevalue(kind), set()
    secrets = NOT_PUBLISHED if study.published else NEVER
    refusals = ""
    for name, question in questions():
        try:
            result = asking.answer(study, asking.Asked(name, asking._written(name, question)))
        except UndertoldError as error:
            refusals += str(error)
            continue
        answered.add(name)
        drawn = undertold.figure(result).to_json() if "figure" in result.details else ""
        told = " ".join([result.title, result.finding, *result.notes, result.method, repr(result.details), drawn])
        assert not found_in(told + undertold.to_csv(result), secrets), name
        assert not small_counts(result.table), name
        assert not small_in_words(told), name
    assert not found_in(refusals, secrets)
    assert len(answered) >= (14 if study.published else 28)


@pytest.mark.parametrize("kind", ["planted", "published"])
def test_no_report_has_them(request, kind, tmp_path):
    study = request.getfixturevalue(kind)
    for suffix in ("html", "xlsx", "pptx"):
        undertold.report(study, file := tmp_path / f"report.{suffix}")
        content = unpacked(file.read_bytes())
        assert not found_in(content, (*(NOT_PUBLISHED if study.published else NEVER), str(study.folder.parent))), suffix
        assert not small_in_words(content.decode(errors="ignore"))
    for sheet in pd.read_excel(tmp_path / "report.xlsx", sheet_name=None, header=None, engine="openpyxl").values():
        for at in sheet.index[sheet.isin(COUNTS).any(axis=1)]:
            table = sheet.iloc[at + 1 :].set_axis(sheet.iloc[at], axis=1)
            assert not small_counts(table.loc[:, table.columns.isin(COUNTS)].apply(pd.to_numeric, errors="coerce"))


def test_no_published_file_has_them(planted, published):
    files = [path for path in published.folder.rglob("*") if path.is_file()]
    assert {path.parent.name for path in files} - {"builds", published.build.id, published.folder.name} == {
        "published",
        "places",
    }
    for path in files:
        assert not found_in(unpacked(path.read_bytes()), (*NOT_PUBLISHED, str(planted.folder.parent))), path.name
        assert path.suffix != ".parquet" or not small_counts(pd.read_parquet(path)), path.name


def tables_sent(frames):
    """Decode every table in some websocket messages."""
    for frame in frames:
        element = ForwardMsg.FromString(frame).delta.new_element
        if element.WhichOneof("type") == "dataframe":
            yield pa.ipc.open_stream(element.dataframe.arrow_data.data).read_pandas()
        elif element.bidi_component.component_name == "undertold_table":
            columns = json.loads(json.loads(element.bidi_component.json)["columns"])
            yield pd.DataFrame({column["name"]: column["values"] for column in columns})


@pytest.mark.browser
@pytest.mark.parametrize("kind", ["planted", "published"])
def test_no_message_download_or_log_of_the_dashboard_has_them(request, kind, visit, tmp_path):
    folder = shutil.copytree(request.getfixturevalue(kind).folder, tmp_path / "study")
    is_open = kind == "published"
    # A restricted study's Evidence pages show records, by design and to those entitled to them.
    pages = [entry.title for entry in ENTRIES.values() if entry.published and not entry.needs]
    pages = [title for title in pages if title != "Pronouns" and (is_open or title != "Topic atlas")]
    downloads = []
    with dashboard.serving(folder) as server:
        tab = visit(server, "heatmap?sex=Female", token=not is_open)
        tab.click("The numbers").open("?sex=Male")
        for title in pages:
            tab.page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
            if tab.settle().page.get_by_text("The numbers", exact=True).count():
                downloads.append(tab.click("The numbers").download("Download CSV"))
            tab.assert_clean()
        log = server.log.read_text()
    secrets, sent = NOT_PUBLISHED if is_open else NEVER, b"".join(tab.received)
    tables = [*tables_sent(tab.received), *(pd.read_csv(io.BytesIO(content)) for content in downloads)]
    assert len(tables) >= 2 * len(downloads) >= 12
    assert not found_in(sent + log.encode() + b"".join(downloads), (*secrets, str(tmp_path)))
    assert not small_in_words(sent.decode(errors="ignore"))
    assert [small for table in tables if (small := small_counts(table))] == []
