"""Comparing systems: reading their outputs, testing them, and counting data sets."""
