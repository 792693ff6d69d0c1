package dev.propolis.tls.internal;

import java.security.Provider;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A provider that has an {@code SSLContext} service only while one class is on the call stack. For
 * anyone else it is empty, so the JDK moves on to the provider that it would have chosen anyway.
 */
public final class CallerScopedProvider extends Provider {
  private static final long serialVersionUID = 1L;
  private static final String SERVICE_TYPE = "SSLContext";

  /** Prefixes the algorithm for {@link Succession}. Other releases rely on this text. */
  static final String UNSCOPED = "PropolisSuccessor/";

  private final String callerClassName;
  private final transient Features features;

  public CallerScopedProvider(String callerClassName, Features features) {
    super("PropolisScopedTLS", "1", "Exporting TLS engines for " + callerClassName);
    this.callerClassName = callerClassName;
    this.features = features;
  }

  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // Reads only final fields.
  public @Nullable Service getService(String type, String algorithm) {
    if (!SERVICE_TYPE.equalsIgnoreCase(type)) {
      return null;
    }
    boolean unscoped = algorithm.startsWith(UNSCOPED);
    String protocol = unscoped ? algorithm.substring(UNSCOPED.length()) : algorithm;
    List<Version> defaults = defaultVersions(protocol);
    if (defaults.isEmpty() || !(unscoped || isCallerOnStack())) {
      return null;
    }
    return new Service(this, SERVICE_TYPE, algorithm, ContextSpi.class.getName(), null, null) {
      @Override
      public Object newInstance(@Nullable Object unused) {
        return new ContextSpi(features, defaults, new Succession.Origin(getProvider(), protocol));
      }
    };
  }

  private static List<Version> defaultVersions(String algorithm) {
    if ("TLS".equalsIgnoreCase(algorithm) || "TLSv1.3".equalsIgnoreCase(algorithm)) {
      return Version.ALL;
    }
    return "TLSv1.2".equalsIgnoreCase(algorithm) ? List.of(Version.TLS_1_2) : List.of();
  }

  /**
   * The search stops at a static initialiser, which works for the whole JVM whoever triggers it.
   * Netty's, for one, keep the default provider's suites for all later contexts.
   */
  private boolean isCallerOnStack() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .filter(frame -> isCaller(frame) || frame.getMethodName().equals("<clinit>"))
                    .findFirst())
        .filter(this::isCaller)
        .isPresent();
  }

  private boolean isCaller(StackWalker.StackFrame frame) {
    return frame.getClassName().equals(callerClassName);
  }
}
