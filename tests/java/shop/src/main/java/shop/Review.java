package shop;

public record Review(String author, int stars) {}
