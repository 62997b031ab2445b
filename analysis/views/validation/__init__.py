"""How well does a model predict a label from text? Every view reads one run, and none shows an item."""
