package shop;

public class SoldOut extends RuntimeException {
    public SoldOut(long id) {
        super("product " + id + " is sold out");
    }
}
