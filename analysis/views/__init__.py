"""Views: each takes a study and a question, and answers with a `Released`."""
