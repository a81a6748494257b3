"""Record an assignment's cases, audit them, and write the student kit and the otter bundle."""
