"""Reading people's files into tables and records."""
