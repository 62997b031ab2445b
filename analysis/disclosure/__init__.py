"""The gate: the only place where a `Released` is made."""
