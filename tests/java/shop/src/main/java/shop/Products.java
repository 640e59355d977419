package shop;

import java.util.List;
import java.util.Optional;

public interface Products {
    Optional<Product> find(long id);

    List<Product> find(String name);

    Product save(Product product);
}
