"""Questions about how language models treat pronouns."""
