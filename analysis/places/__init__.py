"""County segregation, double selection and sensitivity to omitted confounders."""
