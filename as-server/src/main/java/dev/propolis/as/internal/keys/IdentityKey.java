package dev.propolis.as.internal.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.discovery.KeyHash;
import dev.propolis.protocol.internal.discovery.ServerProof;
import dev.propolis.protocol.internal.feed.SeenToken;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.security.MessageDigest;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import org.springframework.context.annotation.DependsOn;
import org.springframework.stereotype.Component;

/**
 * The one key that never changes. By it devices know this server under any certificate, and the
 * server knows the tokens that a restore has made it forget.
 */
@Component
// The key ring generates its keys only in a table that is empty.
@DependsOn("keyRing")
public final class IdentityKey {
  private static final int TOKEN_ID_SIZE = 16;

  private final SigningKey key;
  private final Secret tokenIdKey;

  IdentityKey(SigningKeyStore store) throws FormatException {
    key = store.identity();
    tokenIdKey = Secret.of(key.revealSeed()).derive(new byte[0], "propolis token id");
  }

  public KeyHash hash() {
    return KeyHash.of(key.verifyingKey());
  }

  public byte[] prove(byte[] nonce, HttpsUrl url, List<X509Certificate> certificates)
      throws FormatException {
    return ServerProof.sign(key, nonce, url, certificates);
  }

  /** Returns a token's {@code jti}. No two tokens have the same revision. */
  public String tokenId(String audience, String client, long revision) {
    byte[] tag =
        tokenIdKey.hmacSha256(
            new WireWriter().text8(audience).text8(client).u64(revision).toByteArray());
    return Base64Url.encode(Arrays.copyOf(tag, TOKEN_ID_SIZE));
  }

  public boolean hasIssued(String audience, SeenToken token) {
    return MessageDigest.isEqual(
        tokenId(audience, token.client(), token.revision()).getBytes(UTF_8),
        token.id().getBytes(UTF_8));
  }
}
