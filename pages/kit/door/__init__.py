"""Who is at the door, and what gets through it. It runs before any page, for every request."""
