package dev.propolis.as.internal.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.time.Instant;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** Publishes the public keys, rotates the signing keys, and replaces the root. */
@RestController
class KeyController {
  private final KeyRing keys;
  private final RootReplacement replacement;

  KeyController(KeyRing keys, RootReplacement replacement) {
    this.keys = keys;
    this.replacement = replacement;
  }

  @GetMapping("/jwks")
  ResponseEntity<byte[]> jwks() {
    return ResponseEntity.ok()
        .contentType(MediaType.APPLICATION_JSON)
        .body(keys.tokenVerifyingKeys().toString().getBytes(UTF_8));
  }

  @GetMapping("/admin/v1/root")
  ResponseEntity<byte[]> root() {
    return Json.ok(Json.object().put("root_key", Base64Url.encode(keys.root().toByteArray())));
  }

  @PostMapping("/admin/v1/keys/rotate")
  ResponseEntity<byte[]> rotate(@RequestAttribute Body body) {
    body.requireNoMembers();
    return Json.ok(
        Json.object()
            .put(
                "retired_keys_published_until", keys.rotate().map(Instant::toString).orElse(null)));
  }

  @PostMapping("/admin/v1/keys/replace-root")
  ResponseEntity<byte[]> replaceRoot(@RequestAttribute Body body) {
    RootReplacement.Outcome outcome =
        replacement.replace(body.json().only("old_root_key").text("old_root_key"));
    ObjectNode json = Json.object().put("root_key", Base64Url.encode(outcome.root().toByteArray()));
    outcome.brokers().forEach(json.putArray("brokers")::add);
    return Json.ok(json);
  }
}
