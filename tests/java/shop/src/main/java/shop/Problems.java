package shop;

import java.util.Map;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.*;

@RestControllerAdvice
public class Problems {
    @ExceptionHandler(SoldOut.class)
    @ResponseStatus(HttpStatus.NOT_FOUND)
    public Map<String, String> soldOut(SoldOut error) {
        return Map.of("error", error.getMessage());
    }
}
