package dev.propolis.tls.internal;

import java.security.PublicKey;
import org.bouncycastle.tls.TlsContext;
import org.jspecify.annotations.Nullable;

/** Makes the session of a handshake that is just completing, while its secrets still exist. */
@FunctionalInterface
public interface SessionFactory {
  Session establish(
      Session handshake,
      TlsContext secrets,
      byte @Nullable [] pskIdentity,
      @Nullable PublicKey peerRawKey,
      byte @Nullable [] helloExtension);
}
