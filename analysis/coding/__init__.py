"""Coding narratives by hand, coder agreement, and the count corrected from a reviewed sample."""
