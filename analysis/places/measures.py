"""What can be mapped or modelled from one county table: its own columns, and the outcomes that they make."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..errors import InputError
from ..text.prose import some
from . import kinds
from .county_table import CountyTable
from .marks import UNSTABLE
from .names import lower_first, race_in, says, words
from .outcomes import ADDED, adjust_for_age, crude_rate, log_gap, log_rate, read_age_band, standard_bands
from .segregation import COMPARED

Kind = Literal["index", "rate", "gap", "count", "population", "value"]

RESIDENTS = "residents"
"""The population that the tract counts add up to."""
_MOST_RESIDENTS = 0.6
"""A population below this share of the residents is only some of them."""
_BAND = re.compile(
    r"(?:ages?[_ ]?)?(?<!\d)((?:<|under|less than)[_ ]?\d\d?|\d\d?[_ ]?(?:-|–|_|to)[_ ]?\d{1,3}"
    r"|\d{1,3}(?: years)?[_ ]?(?:\+|plus|(?:and|or)[_ ](?:over|older))|\d\d?(?= year))(?!\d)(?:[_ ]years?)?",
    re.IGNORECASE,
)
_RACE_WORDS = {"white", "black", "african", "american", "hispanic", "latino", "asian", "pacific", "islander"}
_RACE_WORDS |= {"non", "not", "nh", "or", "alone"}


@dataclass(frozen=True)
class Measure:
    """One column that can be mapped or modelled."""

    name: str
    label: str
    kind: Kind
    group: str = ""
    counts: tuple[str, ...] = ()
    """The columns of counts that this one would give away."""
    populations: tuple[str, ...] = ()
    """Their denominators, in the same order, where they have any."""
    log: str = ""
    """The column to model as an outcome in its place, in log points."""
    interval: tuple[str, ...] = ()
    """The columns of its 95% limits."""
    index: str = ""
    """The segregation index that suits it as an outcome, if not the study's usual one."""
    table: str = ""
    simulated: bool = False
    true_effect: float | None = None
    """Known only for a simulated outcome."""


@dataclass(frozen=True, eq=False)
class Measured:
    """A table with its outcomes added. Columns that no measure names only serve one that does."""

    values: pd.DataFrame
    marks: pd.DataFrame
    measures: tuple[Measure, ...]
    notes: tuple[str, ...]


class _Sheet:
    """Columns as they are added."""

    def __init__(self, table: CountyTable) -> None:
        self.values = {str(name): column for name, column in table.values.items()}
        self.marks = {str(name): column.to_numpy() for name, column in table.marks.items()}
        self.index, self.notes = table.values.index, list(table.notes)
        self.measures: dict[str, Measure] = {}

    def add(self, name: str, values: np.ndarray, *, of: Collection[str] = ()) -> str:
        """Add a column, which is suppressed wherever one that it is made `of` is."""
        while name in self.values:
            name += " (computed)"
        marks = np.max([self.marks[source] for source in of] or [np.zeros(len(values), np.int8)], axis=0)
        self.values[name] = pd.Series(values, index=self.index, name=name)
        self.marks[name] = np.where(marks == UNSTABLE, 0, marks).astype(np.int8)
        return name

    def stack(self, names: Collection[str]) -> np.ndarray:
        """Give some columns as (columns, counties)."""
        return np.array([self.values[name].to_numpy() for name in names])

    def offer(self, name: str, kind: Kind, **more: object) -> None:
        """Make a column a measure."""
        self.measures[name] = Measure(name, name, kind, **more)  # type: ignore[arg-type]


def find_measures(
    table: CountyTable, *, residents: pd.Series, counts: Mapping[str, str], not_counts: Collection[str] = ()
) -> Measured:
    """Tell what each column is, and add rates, age-adjusted rates and racial gaps.

    `counts` maps columns to their populations where names don't. Without any, a count is set over `residents`.
    """
    sheet = _Sheet(table)
    populations = [name for name in sheet.values if kinds.is_population(name) or name in counts.values()]
    size = sheet.values[populations[0]] if populations else residents.reindex(sheet.index).astype(float)
    others = [name for name in sheet.values if name not in populations and name not in not_counts]
    found = [name for name in others if name in counts or kinds.looks_like_count(sheet.values[name], size)]
    partial = [name for name in populations if (sheet.values[name] / residents).median() < _MOST_RESIDENTS]
    pairs = {name: counts.get(name) or _population_of(name, populations, partial=partial) for name in found}
    if found and not populations:
        census = sheet.add("Census residents", size.to_numpy())
        pairs = {name: None if race_in(name) or _BAND.search(name) else census for name in found}
        sheet.notes.append("The table has no population, so its rates are over the residents in the tract counts.")
    replaced = _adjust_for_age(sheet, pairs)
    own = [name for name in table.values if name not in replaced]
    populations = [name for name in populations if name in own] + [name for name in pairs.values() if name]
    for count, population in pairs.items():
        if population and (says(count, kinds.DEATHS) or not says(count, "numerator")):
            _add_rate(sheet, count, population)
    if unpaired := [count for count, population in pairs.items() if not population]:
        sheet.notes.append(
            f"No rate was made, because no one population column matches: {some(unpaired)}. "
            "Add the table again and name the count's population (--count COL=POPULATION)."
        )

    for count, population in pairs.items():
        sheet.offer(count, "count", counts=(count,), populations=(population,) if population else ())
    for name in populations:
        sheet.offer(name, "population", counts=(name,))
    _offer_the_rest(sheet, [name for name in own if name not in sheet.measures], pairs, size, not_counts)
    _add_gaps(sheet)
    frames = (pd.DataFrame(columns, index=sheet.index) for columns in (sheet.values, sheet.marks))
    return Measured(next(frames), next(frames), tuple(sheet.measures.values()), tuple(sheet.notes))


def _about(name: str) -> frozenset[str]:
    """A column's stem, with its age band as one word."""
    band = _BAND.search(name)
    return kinds.stem(_BAND.sub(" ", name)) | ({str(read_age_band(band[1]))} if band else set())


def _population_of(count: str, populations: list[str], *, partial: Collection[str]) -> str | None:
    """Find the one population whose name fits a count's. A `partial` one, such as people in poverty, must match it."""
    fitting = [name for name in populations if race_in(name) == race_in(count)]
    fitting = [name for name in fitting if bool(_BAND.search(name)) == bool(_BAND.search(count))]
    if matching := [name for name in fitting if _about(name) <= _about(count)]:
        fit = {name: (len(_about(name)), len(_years(name) & _years(count)), not _years(name)) for name in matching}
        best = [name for name in matching if fit[name] == max(fit.values())]
    else:
        best = fitting if race_in(count) or _BAND.search(count) else [name for name in fitting if name not in partial]
        best = [] if any(says(name, "denominator") for name in best) else best
    return best[0] if len(best) == 1 else None


def _years(name: str) -> set[str]:
    return set(re.findall(r"(?<!\d)(?:19|20)\d\d", name))


def _add_rate(sheet: _Sheet, count: str, population: str) -> None:
    deaths, people = sheet.stack([count, population])
    if (over := deaths > people).any():
        sheet.notes.append(f"'{count}' is above '{population}' in {over.sum():,} counties, which get no rate.")
        deaths = np.where(over, np.nan, deaths)
    name = sheet.add(
        f"{count.removesuffix(' numerator')} per 100,000", crude_rate(deaths, people), of=[count, population]
    )
    log = sheet.add(f"{name} (log)", log_rate(deaths, people), of=[name])
    sheet.offer(name, "rate", counts=(count,), populations=(population,), log=log)


def _adjust_for_age(sheet: _Sheet, pairs: dict[str, str | None]) -> set[str]:
    """Replace counts by age, in `pairs`, with their totals and an adjusted rate. Returns the columns replaced.

    The bands are not kept: beside their total, the ones shown would give away one that was withheld.
    """
    families: dict[str, dict[str, tuple[int, float]]] = defaultdict(dict)
    for count, population in pairs.items():
        if population and (match := _BAND.search(count)) and (band := read_age_band(match[1])):
            families[_without_band(count)][count] = band
    replaced: set[str] = set()
    for family, bands in families.items():
        if len(bands) < 3:
            continue
        try:
            pools, standard = standard_bands(list(bands.values()))
        except InputError as error:
            sheet.notes.append(f"'{family}' was not adjusted for age. {error}")
            continue
        denominators = [str(pairs.pop(count)) for count in bands]
        order = np.argsort(pools, kind="stable")
        starts = np.unique(np.array(pools)[order], return_index=True)[1]
        deaths, people = (np.add.reduceat(sheet.stack(names)[order], starts).T for names in (bands, denominators))
        adjusted = adjust_for_age(deaths, people, standard=standard)

        total = sheet.add(family, deaths.sum(axis=1), of=bands)
        pairs[total] = sheet.add(_without_band(denominators[0]), people.sum(axis=1), of=denominators)
        name = sheet.add(f"{family} per 100,000, age-adjusted", adjusted.rate, of=[*bands, *denominators])
        limits = sheet.add(f"{name} (low)", adjusted.low), sheet.add(f"{name} (high)", adjusted.high)
        log = sheet.add(
            f"{name} (log)", np.log(adjusted.rate + crude_rate(np.full(1, ADDED), people.sum(axis=1))), of=[name]
        )
        sheet.offer(name, "rate", counts=(total,), populations=(pairs[total],), log=log, interval=limits)
        replaced |= {
            name for name in sheet.values if (m := _BAND.search(name)) and read_age_band(m[1]) in bands.values()
        }
    return replaced


def _without_band(name: str) -> str:
    return re.sub(r"\(\s*\)|(?<=\()\s*, |, \s*(?=[,)])|_(?=_)", "", _BAND.sub("", name)).strip(" _")


def _offer_the_rest(
    sheet: _Sheet, names: list[str], pairs: dict[str, str | None], size: pd.Series, not_counts: Collection[str]
) -> None:
    """Tie each remaining column to the counts that it would give away, by its name or by its values."""
    values = pd.DataFrame({name: sheet.values[name] for name in names}, index=sheet.index)
    rates = {count: sheet.values[count] / (sheet.values[p] if p else size) for count, p in pairs.items()}
    alike = kinds.follows(values, pd.DataFrame(rates, index=sheet.index))
    stems = {count: kinds.stem(count) for count in pairs}
    for name in names:
        own, derived = kinds.stem(name), says(name, f"{kinds.DERIVED}|low(er)?|high|upper")
        tied = [count for count in pairs if derived and own == stems[count]]
        tied = tied or [count for count in pairs if alike.at[name, count] or (derived and not own)]
        about_deaths = any(says(word, f"{kinds.DEATHS}|cases") for word in (name, *tied))
        is_rate = says(name, kinds.RATES) and not says(name, f"{kinds.LIMITS}|log|ln") and about_deaths
        if name not in not_counts and kinds.could_be_count(values[name]):
            tied = [name]
        elif derived or about_deaths:
            totals = [sheet.values[count] for count in pairs if about_deaths and says(count, kinds.DEATHS)]
            if (hidden := kinds.implied_count(values[name], totals if tied else [size, *totals])) is not None:
                tied.append(sheet.add(f"{name} (count)", hidden))
        log = ""
        if is_rate and (values[name].dropna() > 0).all():
            log = sheet.add(f"{name} (log)", np.log(values[name].to_numpy()), of=[name])
        kind: Kind = "rate" if is_rate else "index" if kinds.is_segregation(name) else "value"
        sheet.offer(name, kind, counts=tuple(tied), log=log)


def _rates_by_race(sheet: _Sheet) -> Iterator[tuple[Measure, np.ndarray]]:
    """Yield each group's death rates, or what is proportional to them: its share of deaths over its share of people."""
    racial = [measure for measure in sheet.measures.values() if race_in(measure.name)]
    shares = [measure for measure in racial if says(measure.name, "percent|share|distribution")]
    for measure in racial:
        if measure.kind == "rate":
            yield measure, sheet.values[measure.name].to_numpy()
    for deaths in (measure for measure in shares if says(measure.name, kinds.DEATHS)):
        for people in shares:
            if says(people.name, "population") and race_in(people.name) == race_in(deaths.name):
                yield deaths, crude_rate(*sheet.stack([deaths.name, people.name]))
                break


def _add_gaps(sheet: _Sheet) -> None:
    rates: dict[tuple[str, str | None], tuple[Measure, np.ndarray]] = {}
    for measure, rate in _rates_by_race(sheet):
        cause = re.findall(r"(?:[^\W_]|-)+", re.sub(r"per 100,000|Distribution of", "", measure.name))
        about = " ".join(word for word in cause if not set(words(word).split()) <= _RACE_WORDS)
        key = lower_first(about).replace(" age-adjusted", ", age-adjusted"), race_in(measure.name)
        # A rate that the file gives adds nothing to one made from its counts.
        if measure.populations or not any(known.counts == measure.counts != () for known, _ in rates.values()):
            rates.setdefault(key, (measure, rate))
    for (about, race), (measure, rate) in rates.items():
        if race in COMPARED and (about, "white") in rates:
            white, reference = rates[about, "white"]
            name = sheet.add(
                f"{str(race).title()}-White gap in {about}", log_gap(rate, reference), of=[measure.name, white.name]
            )
            both = {"counts": measure.counts + white.counts, "populations": measure.populations + white.populations}
            sheet.offer(name, "gap", log=name, index=f"{race}_white_relative_diversity", **both)
