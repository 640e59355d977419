"""jstc writes unit tests with a local model. docs/architecture.md is the map of these packages."""
