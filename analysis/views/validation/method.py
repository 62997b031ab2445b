"""How a run was made, in words."""

from ...study.runs import Run
from ..wording import listed

BLURRED = (
    "On the curve, a count too small to show is put at the middle of its range. Every other figure uses exact counts."
)
MEASURES = (
    "The AUC's 95% interval and the paired tests are DeLong's, widened by Obuchowski's method where people have "
    "several items. They treat the fitted models as fixed, so in cross-validation they are somewhat too narrow. "
    "Cohen's d is √2 times the normal quantile of the AUC. The baseline is a logistic regression on the logarithm of "
    "the number of words."
)

_TFIDF = "TF-IDF weights of the words and pairs of words that two or more training items use"
_VECTORS = "the vectors of the frozen sentence encoder {encoder}, averaged over chunks so that no text is cut off"


def method(run: Run) -> str:
    """Describe the model, the scheme and the measures."""
    return f"{model(run)} {tuning(run)}\n\n{scheme(run)} {external(run)}\n\n{MEASURES}"


def model(run: Run) -> str:
    """Say what the model is, and what it reads."""
    choices = run.facts["choices"]
    vectors = _VECTORS.format(**choices)
    inputs = vectors if choices["encoder"] else f"the leading singular vectors of {_TFIDF}"
    depth = ("one dense layer", "two dense layers", "three dense layers")[choices["layers"] - 1]
    network = f"The mean of four neural networks with {depth} (after Ophir et al. 2020), on {inputs}."
    if choices["tiers"]:
        network += (
            f" A shared trunk feeds tiers in turn: {'; then '.join(map(listed, choices['tiers']))}; then the outcome. "
            "These labels are training targets only, and missing ones are skipped. The single-task network is the same "
            "without the tiers, on the same folds."
        )
    described = {
        "tfidf": f"Ridge logistic regression on {_TFIDF}.",
        "ngram-svm": "A support vector machine on counts of runs of one to three Porter stems, the best by ANOVA F, "
        "scaled to unit variance (Cohen et al. 2022).",
        "encoder": f"Ridge logistic regression on {vectors}.",
        "combined": f"The mean log odds of two ridge logistic regressions: one on {vectors}, and one on {_TFIDF}.",
    }.get(choices["model"], network)
    return described + (" Each person's texts are pooled into one item." if choices["pool"] else "")


def tuning(run: Run) -> str:
    """Say how settings and probabilities were arrived at."""
    if not run.facts["choices"]["tune"]:
        return f"The setting was fixed: {run.facts['setting']}. Probabilities were calibrated inside the folds."
    return (
        "Selection, scaling, tuning and calibration were all done inside the folds. On the whole development set, "
        f"tuning chose: {run.facts['setting']}."
    )


def scheme(run: Run) -> str:
    """Say how the development set was split."""
    choices, folds = run.facts["choices"], run.facts["folds"]
    described = {
        "kfold": f"Internal validation was {folds}-fold cross-validation, stratified by label",
        "subject": f"Internal validation left out one subject at a time ({folds:,} folds), with as many items of the "
        "other class so that the balance of classes could not give the label away",
        "site": f"Internal validation left out one site at a time ({folds} values of {choices['site']})",
    }[choices["scheme"]]
    return f"{described}, with seed {choices['seed']}. No person, and no copy of a text, was on both sides of a split."


def external(run: Run) -> str:
    """Say what the external set was."""
    choices, inputs = run.facts["choices"], run.facts["inputs"]
    if choices["holdout"]:
        return "The external set was the rows with {} = {}.".format(*choices["holdout"])
    if choices["later"]:
        return "The external set was the rows with {} from {} on.".format(*choices["later"])
    return f"The external set was {inputs[1]['name']}." if len(inputs) > 1 else "There was no external set."
