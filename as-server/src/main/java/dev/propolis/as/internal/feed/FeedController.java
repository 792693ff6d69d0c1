package dev.propolis.as.internal.feed;

import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.feed.FeedJson;
import java.security.Principal;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * The brokers' route for changes. It does for HTTP what RFC 9770's revocation list does for CoAP.
 */
@RestController
record FeedController(Polls polls) {
  /** Below the 30 seconds after which Tomcat, and many a proxy, gives up on a request. */
  private static final int MAX_WAIT_SECONDS = 25;

  @GetMapping("/feed")
  CompletableFuture<ResponseEntity<byte[]>> feed(
      Principal broker,
      @RequestParam(defaultValue = "0") String after,
      @RequestParam(name = "wait", defaultValue = "0") String seconds) {
    return polls
        .next(
            broker.getName(),
            number("after", after),
            Duration.ofSeconds(Math.min(number("wait", seconds), MAX_WAIT_SECONDS)))
        .thenApply(page -> Json.ok(MediaType.APPLICATION_JSON, FeedJson.write(page)));
  }

  private static long number(String name, String text) {
    if (!text.matches("[0-9]{1,18}")) {
      throw Refusal.invalidRequest(
          "The parameter '" + name + "' must be a whole number of up to 18 digits.");
    }
    return Long.parseLong(text);
  }
}
