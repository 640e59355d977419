"""What search and the oracle both do with a case: edit it, give it surroundings, and ask what it calls."""
