"""Models that predict a label from text, and honest tests of them."""
