package dev.propolis.tls;

import dev.propolis.tls.internal.CallerScopedProvider;
import dev.propolis.tls.internal.ClientFeatures;
import dev.propolis.tls.internal.Features;
import dev.propolis.tls.internal.WithdrawableFeatures;
import java.security.Provider;
import java.security.Security;
import java.util.List;

/**
 * Gives the engines of {@link ExportingTls} to code that offers no way to pass it a context, such
 * as a broker's listeners, and to no other code in the JVM.
 *
 * <p>The scope chooses an implementation and is not an access control. A context made before {@link
 * #install} keeps its own engines, so code that depends on an exporter must check that its session
 * is an {@link ExportingSession}, and deny if it is not.
 */
public final class ScopedTlsProvider implements AutoCloseable {
  /** The JDK's own lock for the list, which copies of this class in other loaders share too. */
  private static final Object PROVIDER_LIST_LOCK = Security.class;

  private final Provider provider;
  private final WithdrawableFeatures server;

  private ScopedTlsProvider(Provider provider, WithdrawableFeatures server) {
    this.provider = provider;
    this.server = server;
  }

  /**
   * Makes {@code SSLContext.getInstance} answer "TLS", "TLSv1.3" and "TLSv1.2" with an exporting
   * context while the named class is on the call stack. Replaces any earlier installation, even one
   * from another class loader, whose contexts then make their new engines through this one.
   *
   * @param callerClassName the binary name of the class, as from {@link Class#getName}
   * @param exporters what the sessions of those contexts can export
   */
  public static ScopedTlsProvider install(String callerClassName, Exporter... exporters) {
    return install(callerClassName, ServerOptions.NONE, exporters);
  }

  /** As {@link #install(String, Exporter...)}, with options for the server engines. */
  public static ScopedTlsProvider install(
      String callerClassName, ServerOptions options, Exporter... exporters) {
    if (callerClassName.isBlank()) {
      throw new IllegalArgumentException("The caller's class name is blank");
    }
    WithdrawableFeatures server = new WithdrawableFeatures(options.features);
    Features features =
        new Features(
            EstablishedSession.exporting(List.of(exporters)), server.view(), ClientFeatures.NONE);
    Provider provider = new CallerScopedProvider(callerClassName, features);
    synchronized (PROVIDER_LIST_LOCK) {
      Security.removeProvider(provider.getName());
      Security.insertProviderAt(provider, 1);
    }
    return new ScopedTlsProvider(provider, server);
  }

  /**
   * Uninstalls this, unless it has been replaced. Contexts that it made keep working, but accept no
   * more pre-shared or raw keys on its word.
   */
  @Override
  @SuppressWarnings("ReferenceEquality") // Providers with the same name and version are equal.
  public void close() {
    server.withdraw();
    synchronized (PROVIDER_LIST_LOCK) {
      if (Security.getProvider(provider.getName()) == provider) {
        Security.removeProvider(provider.getName());
      }
    }
  }
}
