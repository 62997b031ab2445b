"""The steps of the Coding page, and what it shares with the Agreement and Corrected count pages."""
