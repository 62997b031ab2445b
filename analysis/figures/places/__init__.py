"""Figures of counties."""
