package shop;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import java.net.URI;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.*;

@RestController
@RequestMapping(ProductApi.ROOT + "/products")
public class ProductApi {
    public record NewProduct(@NotBlank String name, int price) {}

    static final String ROOT = "/api";
    private final Catalogue catalogue;

    public ProductApi(Catalogue catalogue) {
        this.catalogue = catalogue;
    }

    @GetMapping("/{id:\\d+}")
    public Product show(@PathVariable long id) {
        return catalogue.get(id);
    }

    @PostMapping
    public ResponseEntity<Product> create(@Valid @RequestBody NewProduct given) {
        Product product = catalogue.add(given.name(), given.price());
        return ResponseEntity.created(URI.create("/api/products/" + product.getId())).body(product);
    }

    @RequestMapping(path = "/{id}/reviews", method = RequestMethod.POST)
    public void review(@PathVariable("id") long product, @RequestHeader("X-User") String user, @RequestParam int stars) {
        catalogue.review(product, user, stars);
    }
}
