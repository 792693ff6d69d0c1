package dev.propolis.tls;

import dev.propolis.tls.internal.ClientFeatures;
import dev.propolis.tls.internal.ContextSpi;
import dev.propolis.tls.internal.ExtensionData;
import dev.propolis.tls.internal.Features;
import dev.propolis.tls.internal.KeyPin;
import dev.propolis.tls.internal.PreSharedKey;
import java.security.KeyManagementException;
import java.security.KeyPair;
import java.security.PublicKey;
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
    private ServerOptions serverOptions = ServerOptions.NONE;
    private @Nullable PreSharedKey preSharedKey;
    private @Nullable KeyPair rawKey;
    private @Nullable KeyPin serverKey;
    private @Nullable ExtensionData extension;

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

    /** Sets what the context's server engines accept besides certificates. */
    public Builder serverOptions(ServerOptions options) {
      serverOptions = Objects.requireNonNull(options, "options");
      return this;
    }

    /**
     * Makes client engines authenticate both ends by this key alone. The handshake fails with a
     * server that does not take it, whatever its certificate. The identity travels in the clear.
     *
     * @throws IllegalArgumentException if the identity is empty or over 16 KiB, or the key is
     *     shorter than 16 bytes
     */
    public Builder preSharedKey(byte[] identity, byte[] key) {
      preSharedKey = new PreSharedKey(identity, key);
      return this;
    }

    /**
     * Makes client engines present this Ed25519 key raw (RFC 7250), instead of any certificate. The
     * handshake fails with a server that does not ask for it.
     */
    public Builder rawKey(KeyPair ed25519) {
      rawKey = Objects.requireNonNull(ed25519, "ed25519");
      return this;
    }

    /**
     * Makes client engines require this key in the server's certificate, whose chain and name are
     * checked as ever. Replaces {@link #rawServerKey}.
     *
     * @throws IllegalArgumentException if the key is weak or of an unsupported kind
     */
    public Builder pinnedServerKey(PublicKey key) {
      serverKey = new KeyPin(key, false);
      return this;
    }

    /**
     * Makes client engines ask for the server's key raw (RFC 7250), and accept only this one. There
     * is then no chain or name to check. Replaces {@link #pinnedServerKey}.
     *
     * @throws IllegalArgumentException if the key is weak or of an unsupported kind
     */
    public Builder rawServerKey(PublicKey key) {
      serverKey = new KeyPin(key, true);
      return this;
    }

    /**
     * Makes client engines send this in their ClientHello, where it is not encrypted. A server that
     * does not know the extension ignores it.
     *
     * @param type from the range for private use, 0xFF02 to 0xFFFF
     * @throws IllegalArgumentException if the type is another, or the data is over 16 KiB
     * @see ExportingSession#helloExtension
     */
    public Builder helloExtension(int type, byte[] data) {
      extension = new ExtensionData(type, data);
      return this;
    }

    /**
     * Returns an initialised, thread-safe context.
     *
     * @throws IllegalArgumentException if the managers given include none for X.509, the JDK's
     *     default trust is needed and cannot be loaded, the raw key is not Ed25519, or a pre-shared
     *     key is combined with a raw or pinned key
     */
    public SSLContext build() {
      ClientFeatures client = new ClientFeatures(preSharedKey, rawKey, serverKey, extension);
      SSLContext context =
          ContextSpi.newContext(
              new Features(
                  EstablishedSession.exporting(exporters), serverOptions.features, client));
      try {
        context.init(keyManagers, trustManagers, null);
      } catch (KeyManagementException e) {
        throw new IllegalArgumentException(e.getMessage(), e);
      }
      return context;
    }
  }
}
