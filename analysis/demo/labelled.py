"""Synthetic interviews with a label, built so that each result of a validation has something to show.

Two traits feed two stressors, which feed one symptom score, which drives the outcome. The outcome is a noisy yes or no
while the scales are precise, so a multi-task network should beat a single-task one. In the last year fewer people are
cases and new words appear, so the AUC should hold while calibration drifts.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

LABEL = "referred"
TIERS = (("worry", "reserve"), ("money_strain", "loneliness"), ("low_mood",))
LAST_YEAR = 2024

_SCALED = (
    "worries, doubts, racing thoughts, nerves, restless nights, what could go wrong",
    "keeping to myself, quiet rooms, staying in, avoiding crowds, my own company, closed doors",
    "overdue rent, debts, unpaid bills, the overdraft, lost shifts, payday loans",
    "empty evenings, missing people, silent phones, eating alone, lost friends, nobody calling",
)
_EVERYDAY = (
    "tomatoes, weeding, compost, seedlings; football, the league, penalties, kickoff; novels, poems, libraries, "
    "chapters; baking, soup, recipes, pastry; buses, traffic, parking, roadworks; guitars, choirs, concerts, records; "
    "rain, frost, heatwaves, wind; puppies, leashes, kennels, vets; homework, teachers, exams, lessons; "
    "fishing, boats, tides, bait; paint, shelves, plumbing, tiles; films, sequels, cinemas, actors; "
    "hiking, trails, tents, maps; knitting, yarn, quilts, buttons; chess, puzzles, cards, dice; "
    "cousins, weddings, birthdays, reunions; laptops, passwords, printers, updates; markets, coupons, groceries, "
    "queues; cycling, helmets, gears, punctures; elections, councils, ballots, mayors; swimming, goggles, lanes, "
    "diving; cameras, lenses, portraits, albums; coffee, teapots, cafes, mugs; trains, tickets, platforms, timetables"
)
_NEW = "the flood, sandbags, evacuation, the shelter"
_OPENERS = ("I keep thinking about", "This week was mostly", "We talked about", "Lately it is", "Then there is")
_SITES = ("Northfield", "Eastbrook", "Southgate", "Westhaven")
_SENTENCES = 36


def generate_interviews(*, people: int = 900, seed: int = 0) -> pd.DataFrame:
    """Give a row an interview. A fifth of people are interviewed twice, and a tenth of each scale is missing."""
    rng = np.random.default_rng(seed)
    worry, reserve, money, lonely = rng.standard_normal((4, people))
    money, lonely = 0.3 * worry + 0.95 * money, 0.3 * reserve + 0.95 * lonely
    mood = (worry + money + lonely + 0.5 * reserve) / 2.1
    year = rng.choice([LAST_YEAR - 2, LAST_YEAR - 1, LAST_YEAR], people, p=[0.3, 0.3, 0.4])
    later = year == LAST_YEAR
    table = pd.DataFrame(
        {
            "subject": [f"S{number:05}" for number in range(1, people + 1)],
            "site": rng.choice(_SITES, people),
            "sex": rng.choice(["Female", "Male"], people),
            "year": year,
            LABEL: np.where(rng.random(people) < expit(1.5 * mood - 1.1 * later), "Yes", "No"),
        }
    )
    for name, scale in zip(sum(TIERS, ()), (worry, reserve, money, lonely, mood), strict=True):
        table[name] = np.where(rng.random(people) < 0.1, np.nan, (50 + 10 * scale).round())

    themes = [theme.split(", ") for theme in (*_SCALED, *_EVERYDAY.split("; "), _NEW)]
    everyday = rng.standard_normal((people, len(themes) - len(_SCALED) - 1))
    pulls = np.column_stack(
        [1 + np.column_stack([worry, reserve, money, lonely]), everyday, np.where(later, 1, -np.inf)]
    )
    shares = softmax(pulls, axis=1)

    def interview(person: int) -> str:
        drawn = rng.choice(len(themes), rng.poisson(_SENTENCES) + 1, p=shares[person])
        return " ".join(
            f"{_OPENERS[opener % len(_OPENERS)]} {themes[theme][word % len(themes[theme])]}."
            for theme, (opener, word) in zip(drawn, rng.integers(60, size=(len(drawn), 2)).tolist(), strict=True)
        )

    rows = np.repeat(np.arange(people), 1 + (rng.random(people) < 0.2))
    return table.iloc[rows].assign(text=[interview(person) for person in rows.tolist()]).reset_index(drop=True)
