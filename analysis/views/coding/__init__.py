"""Questions about coding: what to read next, whether coders agree, and how many deaths a code applies to."""
