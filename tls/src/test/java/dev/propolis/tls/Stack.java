package dev.propolis.tls;

import java.util.function.Consumer;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;

/** The two implementations of {@link SSLEngine} that tests pair. Both trust the test root. */
enum Stack {
  OURS,
  JDK;

  static final String LABEL = "EXPORTER-ACE-MQTT-Sign-Challenge";
  static final Exporter NO_CONTEXT = Exporter.withoutContext(LABEL, 32);
  static final Exporter EMPTY_CONTEXT = Exporter.of(LABEL, new byte[0], 32);
  static final Exporter WITH_CONTEXT = Exporter.of(LABEL, new byte[] {1, 2, 3}, 48);

  SSLContext context(Identity... identities) throws Exception {
    return context(Identity.keyManagers(identities), Identity.trustManager());
  }

  SSLContext context(KeyManager[] keys, TrustManager trust) throws Exception {
    if (this == OURS) {
      return ExportingTls.builder()
          .keyManagers(keys)
          .trustManagers(trust)
          .export(NO_CONTEXT)
          .export(EMPTY_CONTEXT)
          .export(WITH_CONTEXT)
          .build();
    }
    SSLContext context = SSLContext.getInstance("TLS", "SunJSSE");
    context.init(keys, new TrustManager[] {trust}, null);
    return context;
  }

  SSLEngine client(String protocol, Identity... identities) throws Exception {
    SSLEngine engine = clientOf(context(identities), "localhost");
    engine.setEnabledProtocols(new String[] {protocol});
    return engine;
  }

  SSLEngine server(Identity... identities) throws Exception {
    return serverOf(context(identities));
  }

  /** Our builder, trusting the test root, for what the JDK has no counterpart of. */
  static ExportingTls.Builder builder() throws Exception {
    return ExportingTls.builder()
        .trustManagers(Identity.trustManager())
        .export(NO_CONTEXT)
        .export(EMPTY_CONTEXT);
  }

  static SSLEngine client(String protocol, ExportingTls.Builder builder) {
    SSLEngine engine = clientOf(builder.build(), "localhost");
    engine.setEnabledProtocols(new String[] {protocol});
    return engine;
  }

  static SSLEngine server(ServerOptions options) throws Exception {
    return serverOf(
        builder()
            .keyManagers(Identity.keyManagers(Identity.SERVER))
            .serverOptions(options)
            .build());
  }

  static ExportingSession session(SSLEngine engine) {
    return (ExportingSession) engine.getSession();
  }

  static SSLEngine clientOf(SSLContext context, String host) {
    SSLEngine engine = context.createSSLEngine(host, 8883);
    engine.setUseClientMode(true);
    return engine;
  }

  static SSLEngine serverOf(SSLContext context) {
    SSLEngine engine = context.createSSLEngine();
    engine.setUseClientMode(false);
    return engine;
  }

  static void configure(SSLEngine engine, Consumer<SSLParameters> change) {
    SSLParameters parameters = engine.getSSLParameters();
    change.accept(parameters);
    engine.setSSLParameters(parameters);
  }

  static byte[] export(SSLEngine engine, Exporter exporter) {
    return session(engine).export(exporter);
  }
}
