"""Benchmarks of jstc: `python -m benchmarks --list` names them."""
