package com.example.lending;

import java.util.Optional;

/** Where books and loans are stored. */
public interface BookRepository {
    Optional<Book> findByIsbn(String isbn);

    int countLoans(String member);

    void save(Book book);

    void recordLoan(String member, String isbn);
}
