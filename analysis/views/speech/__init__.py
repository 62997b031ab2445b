"""Speech markers: gathering speakers, analysing them, and wording what was found."""
