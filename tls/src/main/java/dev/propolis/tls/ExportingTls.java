package dev.propolis.tls;

import dev.propolis.tls.internal.ContextSpi;
import java.security.KeyManagementException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Builds an {@link SSLContext} whose engines give an {@link ExportingSession}.
 *
 * <p>The engines speak TLS 1.3, and TLS 1.2 with extended master secret, ECDHE and AEAD. They never
 * resume or renegotiate. A client engine always checks the server's name, so it must come from
 * {@link SSLContext#createSSLEngine(String, int)}. The context has no socket factories.
 */
public final class ExportingTls {
  private ExportingTls() {}

  public static Builder builder() {
    return new Builder();
  }

  /** Collects a context's settings. Not thread-safe. */
  public static final class Builder {
    private KeyManager @Nullable [] keyManagers;
    private TrustManager @Nullable [] trustManagers;
    private final Set<Exporter> exporters = new HashSet<>();

    private Builder() {}

    /**
     * Sets the source of this end's certificates: the first {@code X509KeyManager} given. Without
     * one, engines can only be clients that present no certificate.
     */
    public Builder keyManagers(KeyManager... managers) {
      keyManagers = managers.clone();
      return this;
    }

    /**
     * Sets the judge of the peer's chain: the first {@code X509TrustManager} given. Without this
     * call, the JDK's default trust applies.
     */
    public Builder trustManagers(TrustManager... managers) {
      trustManagers = managers.clone();
      return this;
    }

    /** Declares one more exporter for every session of the context. */
    public Builder export(Exporter exporter) {
      exporters.add(Objects.requireNonNull(exporter, "exporter"));
      return this;
    }

    /**
     * Returns an initialised, thread-safe context.
     *
     * @throws IllegalArgumentException if the managers given include none for X.509, or the JDK's
     *     default trust is needed and cannot be loaded
     */
    public SSLContext build() {
      SSLContext context = ContextSpi.newContext(Exporter.derivations(exporters));
      try {
        context.init(keyManagers, trustManagers, null);
      } catch (KeyManagementException e) {
        throw new IllegalArgumentException(e.getMessage(), e);
      }
      return context;
    }
  }
}
