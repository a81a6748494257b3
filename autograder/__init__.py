"""The ltgrade framework: build assignments, grade submissions, publish results."""
