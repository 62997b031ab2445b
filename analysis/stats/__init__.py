"""Estimators that know nothing of studies or subjects."""
