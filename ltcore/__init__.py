"""Learning theory, computed exactly."""
