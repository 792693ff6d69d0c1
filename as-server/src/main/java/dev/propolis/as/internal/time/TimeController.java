package dev.propolis.as.internal.time;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.protocol.internal.grant.TimeAnswer;
import java.time.Clock;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/** Signs the time for a relay's nonce. */
@RestController
record TimeController(KeyRing keys, Clock clock) {

  @PostMapping("/time")
  ResponseEntity<byte[]> time(@RequestAttribute Body body) {
    byte[] answer =
        Refusal.unlessMalformed(
            "The body is not usable",
            () -> TimeAnswer.sign(keys.grantKeys().signer(), body.octets(), clock.instant()));
    return ResponseEntity.ok().contentType(MediaType.APPLICATION_OCTET_STREAM).body(answer);
  }
}
