package dev.propolis.tls.internal;

import java.security.GeneralSecurityException;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.Security;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Lets a context follow the provider that has replaced its own. A broker keeps its listeners'
 * contexts while an extension is reloaded, and the new extension can use neither the old class
 * loader's sessions nor the old callbacks. Only JDK types cross between the two. Thread-safe.
 */
final class Succession {
  /** The provider that made a context, and the algorithm that it was asked for. */
  record Origin(Provider provider, String algorithm) {}

  private final Origin origin;
  private final KeyManager @Nullable [] keyManagers;
  private final TrustManager @Nullable [] trustManagers;
  private final @Nullable SecureRandom random;
  private @Nullable SSLContext successor;

  Succession(
      Origin origin,
      KeyManager @Nullable [] keyManagers,
      TrustManager @Nullable [] trustManagers,
      @Nullable SecureRandom random) {
    this.origin = origin;
    this.keyManagers = keyManagers == null ? null : keyManagers.clone();
    this.trustManagers = trustManagers == null ? null : trustManagers.clone();
    this.random = random;
  }

  /** The same context from the provider that is installed now, unless that is ours or none. */
  @SuppressWarnings("ReferenceEquality") // Providers with the same name and version are equal.
  synchronized @Nullable SSLContext successor() {
    Provider installed = Security.getProvider(origin.provider().getName());
    if (installed == null || installed == origin.provider()) {
      successor = null;
    } else if (successor == null || successor.getProvider() != installed) {
      try {
        SSLContext context =
            SSLContext.getInstance(CallerScopedProvider.UNSCOPED + origin.algorithm(), installed);
        context.init(keyManagers, trustManagers, random);
        successor = context;
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException("The new TLS provider cannot take over a context", e);
      }
    }
    return successor;
  }
}
