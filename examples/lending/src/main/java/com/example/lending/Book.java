package com.example.lending;

/** A title, and how many copies of it are on the shelf. */
public record Book(String isbn, String title, int copies) {
    public Book {
        if (copies < 0) {
            throw new IllegalArgumentException("copies must not be negative");
        }
    }

    public Book withCopies(int count) {
        return new Book(isbn, title, count);
    }
}
