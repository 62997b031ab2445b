"""Pronouns and coreference: a masked probe, a resolver, its audit, and counterfactual augmentation."""
