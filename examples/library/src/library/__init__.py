from .fees import is_isbn, late_fee
from .shelves import Book, Format, Shelf

__all__ = ["Book", "Format", "Shelf", "is_isbn", "late_fee"]
