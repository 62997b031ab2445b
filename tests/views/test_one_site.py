import numpy as np

from analysis.study.narratives import Narratives
from analysis.views.one_site import from_one_site


def test_the_sample_never_clears_a_word_that_a_full_count_flags(build, records):
    rng, east = np.random.default_rng(0), (records["site"] == "East").to_numpy()
    terms, text = [f"q{first}{last}" for first in "abcdef" for last in ("x", "y qz")], records["text"]
    for term, elsewhere in zip(terms, np.linspace(0, 0.12, len(terms)), strict=True):
        used = rng.random(len(records)) < np.where(east, 0.9, elsewhere)
        text = text.where(~used, text + f" {term}." * 2)
    is_local = from_one_site(build(records.assign(text=text)).part(Narratives))
    shares = {term: east[text.str.contains(f" {term}.", regex=False)].mean() for term in terms}
    assert 2 < sum(share > 0.8 for share in shares.values()) < len(terms) - 2
    assert {term: is_local(term.replace(" ", "_")) for term in terms} == {t: s > 0.8 for t, s in shares.items()}
    assert not any(map(is_local, ["river", "unheard_of"]))
