"""What a validation is asked to do."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

ModelName = Literal["tfidf", "ngram-svm", "encoder", "combined", "singletask", "multitask"]
Scheme = Literal["kfold", "subject", "site"]

MODELS: dict[ModelName, str] = {
    "tfidf": "TF-IDF logistic regression",
    "ngram-svm": "N-gram SVM",
    "encoder": "Sentence encoder",
    "combined": "Sentence encoder with TF-IDF",
    "singletask": "Single-task network",
    "multitask": "Multi-task network",
}
SCHEMES: dict[Scheme, str] = {"kfold": "K-fold", "subject": "Leave one subject out", "site": "Leave one site out"}
NETWORKS = ("singletask", "multitask")
ENCODED = ("encoder", "combined")
"""The models that can't do without a sentence encoder."""


class ValidationChoices(BaseModel):
    """Columns are named as in the file. `undertold validate --help` says what each choice means."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text: tuple[str, ...] = ()
    label: str
    positive: str | None = None
    subject: str | None = None
    site: str | None = None
    subgroups: tuple[str, ...] = ()
    tiers: tuple[tuple[str, ...], ...] = ()
    holdout: tuple[str, str] | None = None
    later: tuple[str, int] | None = None
    pool: bool = False
    sample: int | None = Field(default=None, ge=20)
    model: ModelName = "tfidf"
    encoder: str | None = None
    layers: int = Field(default=2, ge=1, le=3)
    tune: bool = True
    scheme: Scheme = "kfold"
    folds: int = Field(default=5, ge=2, le=100)
    seed: int = Field(default=0, ge=0, lt=2**32)
