"""A study's talk: the scenes that people saved or, until they have, scenes of its own main findings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace

import pandas as pd

from ..disclosure.gate import release_public
from ..errors import InputError, MissingPartError, NoAnswerError
from ..places.question import Question, default_exposure, outcomes
from ..released import WITHHELD, Released, Source
from ..study.labels import hidden_topics
from ..study.narratives import SYNTHETIC, Narratives
from ..study.places import load_places
from ..study.scenes import LONGEST_TITLE, Scene, saved_scenes
from ..study.study import Study
from . import talk_words
from .asking import OWN_SPACE, Asked, answer, asked
from .headlines import headlines
from .heatmap import heatmap
from .overview import contents, groupings
from .places.maps import county_map
from .places.models import double_lasso
from .places.sensitivity import omitted_variable
from .regression import regression, usual_covariates
from .statement import statement
from .subjects import Subject, subject_of
from .trends import movers, trend

_UNANSWERED = (NoAnswerError, MissingPartError, InputError)
_Answered = tuple[Scene, Released]
_SEDATIVES = Subject(concept="sedatives")
_NOTES = {
    "overview": "Start with who is counted. Everything that follows is about what was written down in these records.",
    "regression": "Each dot compares a group with its reference, other things equal. To the right of 1, the group's "
    "narratives mention it more; a line that crosses 1 is no clear difference. These are not risks, and not causes.",
    "heatmap": "Nobody chose these topics: the model found them in the narratives. Orange is mentioned more than "
    "overall, and blue less. Click a cell for that topic's regression.",
    "trends": "A change can come from the deaths, or from how they are written up. If sites joined or left, open the "
    "controls and keep only the constant ones.",
    "county_map": "Each circle on the right is a county. The line has no controls, so it is where the question starts.",
    "double_lasso": "Read from the top: each row adds controls. The double lasso keeps those that predict either "
    "segregation or the outcome. Watch how far the estimate moves.",
    "sensitivity": "No model holds everything. This shows how strong something unmeasured would have to be to bring "
    "the estimate to zero, beside the strongest control that was measured.",
    "word_probes": "This is about how words were used in the text, not about the people they name. Ask the audience "
    "for a word, and try it in the presenter's console first.",
}


def talk(study: Study) -> list[Scene]:
    """Give the saved scenes in order, or the suggested ones if there are none."""
    return saved_scenes(study) or suggested(study)


def suggested(study: Study) -> list[Scene]:
    """Make a scene of each main finding that the study can answer."""
    return [scene for scene, _ in _suggestions(study)]


def result_of(study: Study, scene: Scene) -> Released:
    """Ask a scene's question again."""
    if scene.asked is None:
        raise NoAnswerError(scene.problem or "Only its own page can show this scene.")
    return answer(study, Asked(**scene.asked))


def short_form(study: Study) -> str:
    """Give the short form of the data statement, if the study has one."""
    try:
        return statement(study).finding
    except _UNANSWERED:
        return ""


def scene_list(study: Study) -> Released:
    """Give a row a scene, with its finding as the study now has it."""
    saved = saved_scenes(study)
    told = (
        [(scene, *_finding(study, scene)) for scene in saved]
        if saved
        else [(scene, result.finding, "") for scene, result in _suggestions(study)]
    )
    rows = [
        (number, scene.title, scene.page, finding, scene.notes, problem)
        for number, (scene, finding, problem) in enumerate(told, 1)
    ]
    table = pd.DataFrame(rows, columns=["scene", "title", "page", "finding", "notes", "problem"])
    source = Source(study.title, SYNTHETIC if study.synthetic else "", study.policy.sentence)
    return release_public(table, source).described(
        title=f"Talk: {study.title}",
        notes=() if saved else ("No scene is saved, so these are suggested from the study's findings.",),
    )


def _finding(study: Study, scene: Scene) -> tuple[str, str]:
    """Give a scene's finding, or else its problem."""
    try:
        return result_of(study, scene).finding, ""
    except _UNANSWERED as error:
        return "", str(error)


def _suggestions(study: Study) -> list[_Answered]:
    found = []
    for part in (_contents, _headlines, _trend, _places, _words):
        with suppress(*_UNANSWERED):
            for scene, result in part(study):
                title = scene.title or result.title[:LONGEST_TITLE]
                found.append((replace(scene, title=title, notes=_NOTES[scene.page]), result))
    return found


def _answered(study: Study, *scenes: Scene) -> Iterator[_Answered]:
    """Pair each scene with its result, and pass over those that have none."""
    for scene in scenes:
        with suppress(*_UNANSWERED):
            yield scene, result_of(study, scene)


def _scene(key: str, page: str, result: str, question: Asked, title: str = "", **address: str) -> Scene:
    listed = {name: [value] for name, value in address.items()}
    return Scene(key, title, page=page, address=listed, asked=asdict(question), result=result)


def _contents(study: Study) -> Iterator[_Answered]:
    yield from _answered(study, _scene("records", "overview", "records", asked(contents)))


def _headlines(study: Study) -> Iterator[_Answered]:
    names = {title: name for name, title in groupings(study).items()}
    for number, headline in enumerate(headlines(study), 1):
        key = f"finding-{number}"
        if headline.page == "regression":
            question = asked(regression, subject=_SEDATIVES, on=tuple((name, None) for name in usual_covariates(study)))
            scene = _scene(key, "regression", "regression", question, "Whose narratives mention sedatives?")
        else:
            by = headline.address["by"]
            scene = _scene(key, "heatmap", "heatmap", asked(heatmap, by=names[by]), by=by)
        yield scene, headline.result


def _trend(study: Study) -> Iterator[_Answered]:
    """Follow whatever changed most, or else sedatives."""
    subject = _SEDATIVES
    with suppress(NoAnswerError):
        table = movers(study).table
        if len(clear := table[table["differs"]]):
            subject = subject_of(clear.at[clear["points"].abs().idxmax(), "topic"])
    result = trend(study, subject=subject)
    if (result.table["status"] != WITHHELD).sum() > 1:
        address = {"topic": str(subject.topic)} if subject.topic else {"concept": str(subject.concept)}
        yield _scene("trend", "trends", "trend", asked(trend, subject=subject), **address), result


def _places(study: Study) -> Iterator[_Answered]:
    places = study.part(load_places)
    for outcome in outcomes(places)[:1]:
        index = default_exposure(places, places.measures[outcome]).name
        question = Question(outcome=outcome, exposure=index)
        mapped = asked(county_map, measure=outcome, index=index)
        modelled, tested = (asked(view, question=question) for view in (double_lasso, omitted_variable))
        yield from _answered(
            study,
            _scene("map", "county_map", "county_map", mapped, "Where is segregation highest?"),
            _scene("controls", "double_lasso", "double_lasso", modelled, "Does the association survive controls?"),
            _scene("sensitivity", "sensitivity", "sensitivity", tested, "What would it take to explain it away?"),
        )


def _words(study: Study) -> Iterator[_Answered]:
    """Place everyday words by gender or, if the vectors lack them, find the neighbours of three topics' words."""
    title = "What has a model learned about a word?"
    for space in talk_words.spaces_at_hand(study):
        found = list(_answered(study, talk_words.word_scene(study, "axis", talk_words.EVERYDAY_WORDS, space=space)))
        if not found and space == OWN_SPACE:
            top_words = study.part(Narratives).top_words
            leading = ", ".join(top_words[at][0] for at in hidden_topics(study).argsort(kind="stable")[:3])
            found = list(_answered(study, talk_words.word_scene(study, "neighbours", leading.replace("_", " "))))
        for scene, result in found:
            yield replace(scene, key="words", title=title), result
            return
