"""What outlives a process: sessions' journals and cached results on diskcache, and vector indexes on hnswlib.

Vector indexes are imported from `vectors`, since NumPy is slow to load.
"""

from jstc_tui.store.cache import DiskCache
from jstc_tui.store.sessions import DiskSessions

__all__ = ["DiskCache", "DiskSessions"]
