"""The work that `features.py` times. Each `timings` yields a feature and its cost."""
