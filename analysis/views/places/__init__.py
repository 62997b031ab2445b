"""Questions about counties."""
