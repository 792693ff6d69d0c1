package dev.propolis.it.stream;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.StockClient;
import java.text.ParseException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** What a stock client gets from the proxy on a query's output topic. */
record JsonResults(StockClient subscriber) {
  Map<String, Object> next() throws InterruptedException, ParseException {
    return JSONObjectUtils.parse(subscriber.arrivals.next().payload());
  }

  Map<String, Object> next(String type) throws InterruptedException, ParseException {
    return until(message -> message.get("type").equals(type));
  }

  Map<String, Object> until(Predicate<Map<String, Object>> wanted)
      throws InterruptedException, ParseException {
    Instant deadline = Instant.now().plus(Program.PATIENCE);
    Map<String, Object> message = next();
    while (!wanted.test(message)) {
      assertThat(Instant.now()).as("the wait, after %s", message).isBefore(deadline);
      message = next();
    }
    return message;
  }

  /** Returns the next window that has every source. */
  Map<String, Object> nextWhole() throws InterruptedException, ParseException {
    return until(JsonResults::isWhole);
  }

  /** Returns the next window with rows. It and those before it must be whole. */
  Map<String, Object> nextWithRows() throws InterruptedException, ParseException {
    return until(
        message -> {
          assertThat(message).matches(JsonResults::isWhole);
          return !List.of().equals(message.get("rows"));
        });
  }

  static List<Map<String, Object>> rowsOf(Map<String, Object> window) throws ParseException {
    return List.of(JSONObjectUtils.getJSONObjectArray(window, "rows"));
  }

  private static boolean isWhole(Map<String, Object> message) {
    return "complete".equals(message.get("status")) && List.of().equals(message.get("left_out"));
  }
}
