"""Probes of what word vectors and language models have learned about gender."""
