package com.example.lending;

import java.util.NoSuchElementException;
import java.util.Objects;

/** Lends books to members, and takes them back. */
public class LendingService {
    private static final int CENTS_A_DAY = 25;
    private static final int HIGHEST_FEE = 1000;

    private final BookRepository books;

    public LendingService(BookRepository books) {
        this.books = Objects.requireNonNull(books, "books");
    }

    /**
     * Lends one copy.
     *
     * @return false if no copy is on the shelf
     * @throws IllegalStateException if the member holds too many books
     */
    public boolean lend(String member, Membership membership, String isbn) {
        if (books.countLoans(member) >= membership.loanLimit()) {
            throw new IllegalStateException(member + " has reached the loan limit");
        }
        Book book = find(isbn);
        if (book.copies() == 0) {
            return false;
        }
        books.save(book.withCopies(book.copies() - 1));
        books.recordLoan(member, isbn);
        return true;
    }

    /** Puts a copy back on the shelf, and returns the late fee in cents. */
    public int takeBack(String isbn, int daysLate) {
        Book book = find(isbn);
        books.save(book.withCopies(book.copies() + 1));
        return daysLate <= 0 ? 0 : Math.min(daysLate * CENTS_A_DAY, HIGHEST_FEE);
    }

    private Book find(String isbn) {
        return books.findByIsbn(isbn).orElseThrow(() -> new NoSuchElementException("no book has ISBN " + isbn));
    }
}
