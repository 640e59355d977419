"""Journals and caches on diskcache, and vector indexes on hnswlib."""

from jstc_tui.store.cache import DiskCache
from jstc_tui.store.sessions import DiskSessions
from jstc_tui.store.vectors import HnswVectors

__all__ = ["DiskCache", "DiskSessions", "HnswVectors"]
