package dev.propolis.as.internal.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.KeyApi.NewRoot;
import dev.propolis.adminapi.internal.KeyApi.OldRoot;
import dev.propolis.adminapi.internal.KeyApi.Root;
import dev.propolis.adminapi.internal.KeyApi.Rotation;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** Publishes the public keys, rotates the signing keys, and replaces the root. */
@RestController
record KeyController(KeyRing keys, RootReplacement replacement) {

  @GetMapping("/jwks")
  ResponseEntity<byte[]> jwks() {
    return ResponseEntity.ok()
        .contentType(MediaType.APPLICATION_JSON)
        .body(keys.tokenVerifyingKeys().toString().getBytes(UTF_8));
  }

  /** Show the public root key. */
  @GetMapping("/admin/v1/root")
  Root getRoot() {
    return new Root(keys.root().toString());
  }

  /** Rotate the token and grant keys. */
  @PostMapping("/admin/v1/keys/rotate")
  Rotation rotateKeys() {
    return new Rotation(keys.rotate());
  }

  /** Replace the root key; stored sealed messages never open again. */
  @PostMapping("/admin/v1/keys/replace-root")
  NewRoot replaceRoot(@RequestBody OldRoot request) {
    return replacement.replace(request.oldRootKey());
  }
}
