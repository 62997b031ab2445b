"""A study on disk: its settings, its immutable builds, and the parts that views read."""
