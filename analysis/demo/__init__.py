"""Seeded synthetic data with planted effects."""
