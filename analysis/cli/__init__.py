"""The command line: it parses arguments and prints what the API answers."""
