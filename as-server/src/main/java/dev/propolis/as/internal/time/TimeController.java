package dev.propolis.as.internal.time;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.protocol.internal.grant.TimeAnswer;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Clock;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/** Signs the time for a relay's nonce. */
@RestController
class TimeController {
  private final KeyRing keys;
  private final Clock clock;

  TimeController(KeyRing keys, Clock clock) {
    this.keys = keys;
    this.clock = clock;
  }

  @PostMapping("/time")
  ResponseEntity<byte[]> time(@RequestAttribute Body body) {
    try {
      return ResponseEntity.ok()
          .contentType(MediaType.APPLICATION_OCTET_STREAM)
          .body(TimeAnswer.sign(keys.grantKeys().signer(), body.octets(), clock.instant()));
    } catch (FormatException e) {
      throw Refusal.invalidRequest("The body is not usable: " + e.getMessage() + ".");
    }
  }
}
