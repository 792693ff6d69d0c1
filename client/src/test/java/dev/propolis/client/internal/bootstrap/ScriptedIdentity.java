package dev.propolis.client.internal.bootstrap;

import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.discovery.EnrolmentCode;
import dev.propolis.protocol.internal.discovery.KeyHash;
import dev.propolis.protocol.internal.discovery.ServerProof;
import dev.propolis.protocol.internal.discovery.SharedSecret;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Answers {@code /identity} as the server does. Any listener can relay it. */
final class ScriptedIdentity implements Function<String, Map<String, Object>> {
  final SigningKey key = SigningKey.generate();
  volatile String url;
  volatile List<X509Certificate> certificates;
  volatile String secret = "the-code";

  ScriptedIdentity(String url, X509Certificate certificate) {
    this.url = url;
    certificates = List.of(certificate);
  }

  KeyHash hash() {
    return KeyHash.of(key.verifyingKey());
  }

  String code() throws FormatException {
    return new EnrolmentCode(HttpsUrl.parse(url), hash()).prefix() + "s".repeat(43);
  }

  @Override
  public Map<String, Object> apply(String path) {
    if (!path.startsWith(ServerProof.PATH)) {
      return Map.of();
    }
    try {
      byte[] nonce = Base64Url.decode(path.replaceFirst(".*nonce=([^&]*).*", "$1"), "nonce");
      byte[] proof = ServerProof.sign(key, nonce, HttpsUrl.parse(url), certificates);
      return Map.of(
          "proof",
          Base64Url.encode(proof),
          "tag",
          Base64Url.encode(SharedSecret.of(secret).tag(proof)));
    } catch (FormatException e) {
      throw new IllegalStateException(e);
    }
  }
}
