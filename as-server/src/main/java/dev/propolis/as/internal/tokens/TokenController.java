package dev.propolis.as.internal.tokens;

import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.credentials.ClientLogin;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.queries.QueryAudiences;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.ace.Scope;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.protocol.internal.wire.Base64Url;
import jakarta.servlet.http.HttpServletRequest;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** Answers token requests (RFC 9200 section 5.8.2). */
@RestController
record TokenController(TokenIssuer issuer, QueryAudiences queries, AuditLog audit) {

  @PostMapping("/token")
  ResponseEntity<byte[]> token(
      @AuthenticationPrincipal ClientLogin client,
      @RequestAttribute Body body,
      HttpServletRequest request) {
    // Ignoring a scope there would grant more than the client asked for.
    if (request.getQueryString() != null) {
      throw Refusal.invalidRequest("Parameters belong in the body, not in the URL.");
    }
    Credentials credentials = issuer.issue(TokenRequest.read(client, body, certificate(request)));
    TokenClaims claims = credentials.claims();
    audit.decision(
        "token_issued",
        Map.of(
            "actor",
            claims.subject(),
            "address",
            request.getRemoteAddr(),
            "audience",
            claims.audience(),
            "token_id",
            claims.id(),
            "expires_at",
            claims.expiresAt().toString()));
    return Json.answer(HttpStatus.OK, Body.ACE_JSON, toJson(credentials));
  }

  /** Returns the certificate that TLS has authenticated the caller with (RFC 8705 section 3). */
  private static Optional<ConfirmationKey> certificate(HttpServletRequest request) {
    if (!(request.getAttribute("jakarta.servlet.request.X509Certificate")
        instanceof X509Certificate[] chain)) {
      return Optional.empty();
    }
    try {
      return Optional.of(ConfirmationKey.Certificate.ofDer(chain[0].getEncoded()));
    } catch (CertificateEncodingException e) {
      throw new IllegalStateException("a verified certificate has no encoding", e);
    }
  }

  private ObjectNode toJson(Credentials credentials) {
    TokenClaims claims = credentials.claims();
    ObjectNode json =
        Json.object()
            .put("access_token", credentials.token())
            .put("token_type", "PoP")
            .put("expires_in", Duration.between(claims.issuedAt(), claims.expiresAt()).toSeconds())
            .put("scope", Scope.encode(claims.policy().allowed()))
            .put("ace_profile", TokenRequest.PROFILE);
    if (claims.confirmation() instanceof ConfirmationKey.Symmetric symmetric) {
      json.putObject("cnf").putPOJO("jwk", Jwks.toJwk(symmetric.secret()).toJSONObject());
    }
    if (claims.confirmation() instanceof ConfirmationKey.Asymmetric) {
      // RFC 9201 section 3.2 forbids it beside a symmetric key.
      credentials
          .broker()
          .tlsKey()
          .ifPresent(key -> json.putObject("rs_cnf").putPOJO("jwk", key.toJSONObject()));
    }
    credentials
        .secretExpiresAt()
        .ifPresent(
            time ->
                json.put(
                    "propolis_secret_expires_in",
                    Duration.between(claims.issuedAt(), time).toSeconds()));
    credentials
        .grant()
        .ifPresent(
            grant ->
                json.put("propolis_grant", Base64Url.encode(grant.toByteArray()))
                    .put("propolis_root_key", credentials.grantKeys().root().toString()));
    if (claims.replacedAt() > 0) {
      json.put("propolis_replaced", claims.replacedAt());
    }
    // Only a client with a grant can use sealed topics.
    ClientQueries concerning =
        credentials.grant().isEmpty()
            ? ClientQueries.NONE
            : queries.of(claims.subject(), claims.audience(), claims.policy());
    if (!concerning.equals(ClientQueries.NONE)) {
      json.putPOJO(ClientQueries.MEMBER, concerning.toJson());
    }
    return json;
  }
}
