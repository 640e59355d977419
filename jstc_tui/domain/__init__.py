"""Frozen types, events and protocols that every other package shares. Standard library only."""
