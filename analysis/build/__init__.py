"""The stages that turn input files into an immutable build."""
