"""Discourse atom topics (Arseniev-Koehler et al., PNAS 2022)."""
