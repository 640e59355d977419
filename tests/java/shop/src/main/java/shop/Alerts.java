package shop;

import java.io.IOException;

public interface Alerts {
    void send(String message) throws IOException;

    void send(String to, Review review);

    void send(String to, String message);
}
