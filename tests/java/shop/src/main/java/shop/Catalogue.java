package shop;

import java.io.IOException;
import java.time.Clock;
import java.time.LocalDate;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Service;

@Service
public class Catalogue {
    @Autowired private Products products;
    @Autowired Clock clock;
    private Alerts alerts;

    @Autowired
    public void setAlerts(Alerts alerts) {
        this.alerts = alerts;
    }

    public Product get(long id) {
        return products.find(id).orElseThrow(() -> new SoldOut(id));
    }

    public Product add(String name, int price) {
        if (!products.find(name).isEmpty()) {
            throw new IllegalArgumentException("the name is taken");
        }
        Product product = new Product();
        product.setName(name + " " + LocalDate.now(clock).getYear());
        product.setPrice(price);
        return products.save(product);
    }

    public void review(long id, String author, int stars) {
        if (stars < 2) {
            alerts.send("support", new Review(author, stars));
        }
        alerts.send(author, "Thank you for reviewing " + get(id).getName());
    }

    public void praise(long id, String author) {
        get(id).getReviews().add(new Review(author, 5));
    }

    public boolean announce(String message) {
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                alerts.send(message);
                return true;
            } catch (IOException failed) {
                // It may work the next time.
            }
        }
        return false;
    }
}
