package dev.propolis.tls;

/** Gives one class's TLS contexts the exporting engine. */
public final class ScopedTlsProvider implements AutoCloseable {
  private ScopedTlsProvider() {}

  @SuppressWarnings("DoNotCallSuggester")
  public static ScopedTlsProvider install(String callerClassName, Exporter... exporters) {
    throw new IllegalStateException("This build has no TLS engine");
  }

  @Override
  public void close() {}
}
