package dev.propolis.tls;

import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** Builds contexts whose engines export keying material. */
public final class ExportingTls {
  private ExportingTls() {}

  public static Builder builder() {
    return new Builder();
  }

  /** Collects a context's settings. */
  public static final class Builder {
    private Builder() {}

    public Builder keyManagers(KeyManager... managers) {
      return this;
    }

    public Builder trustManagers(TrustManager... managers) {
      return this;
    }

    public Builder export(Exporter exporter) {
      return this;
    }

    @SuppressWarnings("DoNotCallSuggester")
    public SSLContext build() {
      throw new IllegalStateException("This build has no TLS engine");
    }
  }
}
