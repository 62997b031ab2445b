"""Significance tests between systems that answered the same items."""
