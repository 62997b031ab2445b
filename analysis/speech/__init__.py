"""Speech markers: semantic density and latent content (Rezaii et al. 2019)."""
