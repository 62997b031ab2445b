"""The replication file of Torrats-Espinosa (2021), PNAS 118(7). It has no licence, so it is fetched on request."""

import hashlib
import os
from collections.abc import Collection, Mapping
from http.client import HTTPException
from urllib.request import urlopen

from ..errors import DownloadError
from ..text.prose import upper_first
from .county_table import CountyTable
from .measures import Measure, Measured

TITLE = "COVID-19 study (Torrats-Espinosa 2021)"
FILE_NAME = "merged-for-analysis.dta"
REPOSITORY = "gerardtorrats/replication-covid-segregation"
COMMIT = "3057486a36e93895aabbde2c03eefe0ba264aa67"
ADDRESS = f"https://raw.githubusercontent.com/{REPOSITORY}/{COMMIT}/{FILE_NAME}"
SHA256 = "b1cba5bb23fa91bb8f7e72650cf65df35632cf1eb0d4d23e78aa7a28d81ee404"
SIZE = 1_053_391
MIRROR = "UNDERTOLD_COVID_STUDY_URL"
"""Names another address for the same file, for a network that blocks GitHub."""

EXPOSURE, WEIGHTS = "seg_reldiv_all", "dem_totpop"
SELECTED_ON = ("d_r_usaf", "c_r_usaf", EXPOSURE, "seg_theil_all")
"""The paper keeps the union of these four lassos."""

_CONTROLS = {
    "Who lives there": "dem_25under dem_65over seg_age_all_theil dem_asian dem_black dem_hispanic dem_white "
    "dem_lesshs dem_college_more dem_med_hhinc dem_pov seg_inc_all_theil",
    "Crowding and travel": "dem_log_popdens dem_comm_avg_time dem_publictrans dem_comm_wfh dem_unemployed "
    "dem_hu_vacant dem_hhold_6more dem_hu_50more dem_gchild air_dom air_int",
    "Places to gather": "cbp_est_civic cbp_est_relig cbp_est_sport",
    "Health before the pandemic": "rwj_life_expec rwj_prem_mort rwj_diabetes_rate rwj_hiv_rate rwj_obese "
    "rwj_smoking rwj_drinking rwj_phys_inact rwj_insuf_sleep",
    "Access to care": "rwj_physicians_r rwj_other_pcp_rate hos_beds dem_insured rwj_flu_vaccine",
    "Air quality": "rwj_air_pollution",
    "Jobs that stayed open": "cbp_foodstores cbp_hospitals cbp_nurshomes cbp_pharmacies dem_pub_sect dem_construction",
    "Politics": "pol_dem2016 cli_happening cli_regulate",
}
GROUPS = {name: group for group, names in _CONTROLS.items() for name in names.split()}

# Where the file's own label is ambiguous, or gives the wrong unit.
_LABELS = {
    "rwj_life_expec": "Life expectancy",
    "rwj_prem_mort": "Premature mortality",
    "rwj_hiv_rate": "HIV prevalence",
    "cbp_foodstores": "Jobs in food stores",
    "cbp_hospitals": "Jobs in hospitals",
    "cbp_nurshomes": "Jobs in nursing homes",
    "cbp_pharmacies": "Jobs in pharmacies",
    "dem_pub_sect": "Jobs in the public sector",
    "dem_construction": "Jobs in construction",
}


def fetch() -> bytes:
    """Download the file, and accept only the pinned one, byte for byte."""
    by_hand = (
        f"Download {FILE_NAME} from github.com/{REPOSITORY} on any computer, "
        "and give it on the County data page or with --file."
    )
    try:
        with urlopen(os.environ.get(MIRROR) or ADDRESS, timeout=20) as response:
            content = response.read(SIZE + 1)
    except (OSError, HTTPException, ValueError):
        raise DownloadError(f"The study's file could not be fetched; this computer may be offline. {by_hand}") from None
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise DownloadError(f"What arrived was not the study's file, so it was not kept. {by_hand}")
    return content


def _measures() -> list[Measure]:
    measures = []
    for letter, events in (("d", "deaths"), ("c", "cases")):
        counts, label = (f"{letter}_usaf",), f"COVID-19 {events}"
        rate = f"{label} per 100,000"
        log = f"{letter}_r_log_usaf"
        measures.append(Measure(f"{letter}_r_usaf", rate, "rate", counts=counts, populations=(WEIGHTS,), log=log))
        measures.append(Measure(counts[0], label, "count", counts=counts, populations=(WEIGHTS,)))
    for pair, who in (("all", ""), ("bw", "Black-White "), ("hw", "Hispanic-White ")):
        for index, label in (("reldiv", "relative diversity"), ("theil", "Theil's H")):
            measures.append(Measure(f"seg_{index}_{pair}", upper_first(f"{who}{label} (paper)"), "index"))
        if pair != "all":
            gap = f"d_log_r_{pair}_cov"
            measures.append(Measure(gap, f"{who}gap in COVID-19 deaths", "gap", log=gap, index=f"seg_reldiv_{pair}"))
    return [*measures, Measure(WEIGHTS, "Population", "population")]


def is_covid_study(columns: Collection[str]) -> bool:
    """Know the file by its columns, however it was obtained or converted."""
    return {*GROUPS, *(name for measure in _measures() for name in (measure.name, measure.log) if name)} <= {*columns}


def describe_covid_study(table: CountyTable, labels: Mapping[str, str]) -> Measured:
    """Set the file up as the paper used it. `labels` are its own variable labels."""
    labels = {**labels, **_LABELS}
    controls = (
        Measure(name, " ".join(labels.get(name, name).split()), "value", group) for name, group in GROUPS.items()
    )
    measures = (*_measures(), *controls)
    used = list(dict.fromkeys(name for measure in measures for name in (measure.name, measure.log) if name))
    return Measured(table.values[used], table.marks[used], measures, ())
