"""Figures: each draws one `Released` and estimates nothing."""
