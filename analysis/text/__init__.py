"""Words, phrases and cells as people write them."""
