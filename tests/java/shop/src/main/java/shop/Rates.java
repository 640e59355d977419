package shop;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

public class Rates {
    private final HttpClient client;
    private final URI server;

    public Rates(HttpClient client, URI server) {
        this.server = server;
        this.client = client;
    }

    public double of(String currency) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(server.resolve("/rates/" + currency)).build();
        HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException("no rate for " + currency);
        }
        return Double.parseDouble(response.body());
    }
}
