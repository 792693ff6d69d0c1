package dev.propolis.as.internal.credentials;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Refusal;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/** The route on which a client changes its own secret. */
@RestController
record SecretController(ClientLogins logins, CredentialStore store) {

  @PostMapping("/secret")
  ResponseEntity<byte[]> renew(
      @AuthenticationPrincipal ClientLogin client, @RequestAttribute Body body) {
    if (body.parameters().size() > 0) {
      throw Refusal.invalidRequest("This request takes no parameters.");
    }
    String name = client.getName();
    return Json.created(
        ClientInformation.withSecret(name, store.registeredAt(name), logins.renewSecret(client)));
  }
}
