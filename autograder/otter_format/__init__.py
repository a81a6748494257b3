"""Read an `autograder.zip` that otter made: its configuration, its tests and the packages it asks for."""
