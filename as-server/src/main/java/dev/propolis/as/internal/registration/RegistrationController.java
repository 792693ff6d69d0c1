package dev.propolis.as.internal.registration;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/** The registration endpoint (RFC 7591 section 3). */
@RestController
record RegistrationController(Registrations registrations) {

  @PostMapping("/register")
  ResponseEntity<byte[]> register(
      @AuthenticationPrincipal Registrant registrant, @RequestAttribute Body body) {
    return Json.created(registrations.register(registrant, ClientMetadata.read(body.json())));
  }
}
