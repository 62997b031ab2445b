import pytest

from analysis.demo.deaths import generate_deaths

MARKUP = "=1+1 ![x](http://127.0.0.1:9/x.png) <b>bold</b>"


@pytest.fixture(scope="session")
def exports(tmp_path_factory):
    """Two untidy exports of 1,200 and 300 made-up deaths; the second repeats 20 of the first."""
    folder = tmp_path_factory.mktemp("exports")
    table = generate_deaths(records=1_480, seed=5).table.astype(object)
    table["LastName"] = ["Doe", "Roe"] * 740
    table["Unit"] = [MARKUP, "North", "South", "North"] * 370
    table.loc[:2, "Unit"] = "Rare"
    for name, rows in (("deaths.csv", table[:1_200]), ("later.csv", table[1_180:])):
        blank = ";" * (table.shape[1] - 1)
        text = f"Violent deaths\n\n{rows.to_csv(index=False, sep=';')}{blank}\nSource: made up{blank}\n"
        (folder / name).write_text(text, encoding="cp1252", errors="replace")
    return folder


@pytest.fixture
def markup():
    return MARKUP
