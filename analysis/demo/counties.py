"""Made-up outcomes and controls for real counties, with a known effect of segregation."""

import numpy as np
import pandas as pd

TRUE_EFFECTS = {"Simulated illness deaths": 0.10, "Simulated injury deaths": 0.0}
"""In log points for one standard deviation of relative diversity. Both outcomes are confounded."""
_RATES = (240, 170)

# Each control's mean and spread, its correlation with segregation, and its effect on the log of each outcome.
_CONTROLS: dict[str, dict[str, tuple[float, ...]]] = {
    "Economy": {
        "% in poverty": (16, 4, 0.55, 0.13, 0.10),
        "% unemployed": (6, 1.4, 0.35, 0, 0.07),
        "Median income": (54_000, 9_000, -0.15, -0.08, 0),
        "% in manufacturing": (14, 3, 0, 0, 0),
        "% with a degree": (24, 5, 0, 0, -0.06),
    },
    "Housing and travel": {
        "% in crowded homes": (5, 1.1, 0.6, 0.11, 0.04),
        "% commuting by transit": (6, 1.3, 0.5, 0.03, 0),
        "% renting": (30, 6, 0.3, 0, 0),
        "% of homes vacant": (15, 3, 0, 0, 0.08),
        "Minutes to work": (24, 4, 0, 0, 0),
    },
    "Health": {
        "% with diabetes": (11, 2, 0.25, 0.10, 0),
        "% who smoke": (18, 3, 0, 0.08, 0.05),
        "% physically inactive": (26, 4, 0, 0, 0),
        "Fine particles in the air": (9, 1.6, 0.3, 0.05, 0),
        "% sleeping too little": (33, 4, 0, 0, 0),
    },
    "Care": {
        "% uninsured": (12, 2.6, 0.2, 0.06, 0.04),
        "Doctors per 10,000": (9, 1.8, 0, -0.05, 0),
        "Hospital beds per 10,000": (28, 6, 0.15, 0, 0),
        "% vaccinated": (45, 8, 0, 0, 0),
        "Minutes to a trauma centre": (40, 8, 0, 0, 0.09),
    },
    "Community": {
        "% aged 65 and over": (18, 3.5, -0.1, 0.12, 0),
        "% under 25": (30, 4, 0, 0, 0),
        "% who voted": (60, 7, 0, 0, 0),
        "Clubs per 10,000": (13, 2.8, 0, 0, 0),
    },
}


def simulate_counties(segregation: pd.Series, population: pd.Series, *, seed: int = 0) -> pd.DataFrame:
    """Draw a county table, as a user might bring it, for real `segregation` and `population` indexed by FIPS code."""
    rng, rows = np.random.default_rng(seed), len(segregation)
    exposure = ((segregation - segregation.mean()) / segregation.std()).fillna(0).to_numpy()
    state = pd.factorize(segregation.index.str[:2])[0]

    def noise(*, by_state: float) -> np.ndarray:
        return np.sqrt(by_state) * rng.normal(size=rows)[state] + np.sqrt(1 - by_state) * rng.normal(size=rows)

    risk = np.outer(list(TRUE_EFFECTS.values()), exposure) + [0.22 * noise(by_state=0.6) for _ in TRUE_EFFECTS]
    controls = {}
    for group, members in _CONTROLS.items():
        for label, (mean, spread, correlation, *effects) in members.items():
            score = correlation * exposure + np.sqrt(1 - correlation**2) * noise(by_state=0.3)
            controls[f"{group}: {label}"] = (mean + spread * score).clip(min=0).round(2)
            risk += np.outer(effects, score)
    controls["Community: Population (log)"] = np.log(population.to_numpy()).round(2)
    deaths = rng.poisson(np.outer(_RATES, population) / 100_000 * np.exp(risk)).astype(float)
    # Some small counties report nothing, as in real files.
    deaths[:, (population < 25_000) & (rng.random(rows) < 0.06)] = np.nan
    counts = {name: pd.array(column, dtype="Int64") for name, column in zip(TRUE_EFFECTS, deaths, strict=True)}
    return pd.DataFrame({"FIPS": segregation.index, **counts, "Population": population.to_numpy(), **controls})
