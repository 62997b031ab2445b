"""The Python API. `import undertold` offers these names, and loads each module on first use."""

_MODULES = {
    "errors": ("UndertoldError",),
    "study.study": ("open_study",),
    "api.building": ("build", "demo", "apply", "export_model", "atlas", "sweep"),
    "api.narratives": ("topics", "label", "weights", "prevalence", "heatmap", "regress"),
    "api.changes": ("differences", "paperwork", "trend", "movers"),
    "api.concepts": ("concepts", "define"),
    "api.output": ("figure", "to_csv"),
    "api.intake": ("quality", "data_statement", "write_statement"),
    "api.places": ("segregation", "lasso", "sensitivity", "add_places", "covid_study", "county_values"),
    "api.words": (
        "open_vectors",
        "analogy",
        "analogy_pairs",
        "neighbours",
        "word_axis",
        "direct_bias",
        "remove_direction",
        "weat",
        "topic_gender",
    ),
    "api.pronouns": ("pronoun_probe", "resolve", "audit", "counterfactuals", "augment"),
    "api.coding": ("agreement", "count", "codebook", "answers"),
    "api.validation": ("validate", "runs"),
    "api.comparison": ("compare", "replicability"),
    "api.speech": ("speech",),
    "api.access": ("access_log",),
    "api.publishing": ("approve", "publish"),
    "api.talk": ("talk",),
    "api.reports": ("report", "verify", "ask"),
}
HOMES = {name: module for module, names in _MODULES.items() for name in names}
