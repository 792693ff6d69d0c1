package dev.propolis.as.internal.registration;

import dev.propolis.as.internal.credentials.CredentialStore;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.IdentityKey;
import dev.propolis.as.internal.settings.PublicCertificates;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.protocol.internal.discovery.ServerProof;
import dev.propolis.protocol.internal.discovery.SharedSecret;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.time.Clock;
import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** Proves to a device that it has reached this server, before the device sends a secret. */
@RestController
class IdentityController {
  private final IdentityKey identity;
  private final PublicCertificates certificates;
  private final HttpsUrl url;
  private final EnrolmentStore enrolments;
  private final CredentialStore credentials;
  private final Clock clock;

  IdentityController(
      IdentityKey identity,
      PublicCertificates certificates,
      Settings settings,
      EnrolmentStore enrolments,
      CredentialStore credentials,
      Clock clock)
      throws FormatException {
    this.identity = identity;
    this.certificates = certificates;
    url = HttpsUrl.parse(settings.issuer());
    this.enrolments = enrolments;
    this.credentials = credentials;
    this.clock = clock;
  }

  /** Only a caller who knows a secret has its id, so the answer shows strangers no name. */
  @GetMapping(ServerProof.PATH)
  ResponseEntity<byte[]> prove(
      @RequestParam(defaultValue = "") String nonce,
      @RequestParam(defaultValue = "") String client,
      @RequestParam(name = "secret_id", defaultValue = "") String secretId) {
    try {
      byte[] proof = identity.prove(Base64Url.decode(nonce, "nonce"), url, certificates.current());
      ObjectNode answer = Json.object().put("proof", Base64Url.encode(proof));
      if (!secretId.isEmpty()) {
        byte[] id = Base64Url.decode(secretId, "secret_id");
        Optional<SharedSecret> secret =
            client.isEmpty()
                ? enrolments.findShared(id, clock.instant())
                : credentials.findShared(Names.check(client), id);
        secret.ifPresent(known -> answer.put("tag", Base64Url.encode(known.tag(proof))));
      }
      return Json.ok(answer);
    } catch (FormatException e) {
      throw Refusal.invalidRequest("A parameter is not usable: " + e.getMessage() + ".");
    }
  }
}
