package shop;

import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import java.util.ArrayList;
import java.util.List;

public class Product {
    private Long id;
    @NotBlank private String name;
    @Min(1) private int price;
    private final List<Review> reviews = new ArrayList<>();

    public Long getId() { return id; }
    public void setId(Long id) { this.id = id; }
    public String getName() { return name; }
    public void setName(String name) {
        this.name = name;
    }
    public int getPrice() { return price; }
    public void setPrice(int price) { this.price = price; }
    public List<Review> getReviews() { return reviews; }
}
