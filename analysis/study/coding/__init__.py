"""A study's code sheets, batches and answers, kept in its workspace."""
