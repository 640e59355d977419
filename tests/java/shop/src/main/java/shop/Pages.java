package shop;

import jakarta.validation.Valid;
import org.springframework.stereotype.Controller;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.*;

@Controller
class Pages {
    private static final String FORM = "offerForm";
    private final Products products;

    Pages(Products products) {
        this.products = products;
    }

    @GetMapping("/offer")
    String form() {
        return FORM;
    }

    @PostMapping("/offer")
    String offer(@Valid Product product, BindingResult result) {
        if (result.hasErrors()) {
            return "offer";
        }
        products.save(product);
        return "redirect:/thanks";
    }
}
