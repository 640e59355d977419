package shop;

public class Moderation {
    public static void check(Review review, Alerts alerts) {
        if (review.stars() > 5) {
            alerts.send(review.author(), "too many stars");
        }
    }
}
