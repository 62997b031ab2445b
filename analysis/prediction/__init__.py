"""Validating text classifiers honestly: everything learned is learned inside the folds."""
