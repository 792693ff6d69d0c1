package dev.propolis.tls.internal;

import java.util.Collections;
import java.util.Enumeration;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSessionContext;
import org.jspecify.annotations.Nullable;

/**
 * Holds no session, since none is resumed: RFC 9431 section 4 would have a broker track exporter
 * proofs across resumptions. It accepts cache settings because Netty applies them to any context.
 */
final class EmptySessionContext implements SSLSessionContext {
  private volatile int timeoutSeconds;
  private volatile int cacheSize;

  @Override
  public @Nullable SSLSession getSession(byte[] id) {
    return null;
  }

  @Override
  public Enumeration<byte[]> getIds() {
    return Collections.emptyEnumeration();
  }

  @Override
  public void setSessionTimeout(int seconds) {
    timeoutSeconds = requireNotNegative(seconds);
  }

  @Override
  public int getSessionTimeout() {
    return timeoutSeconds;
  }

  @Override
  public void setSessionCacheSize(int size) {
    cacheSize = requireNotNegative(size);
  }

  @Override
  public int getSessionCacheSize() {
    return cacheSize;
  }

  private static int requireNotNegative(int value) {
    if (value < 0) {
      throw new IllegalArgumentException("A session cache setting is negative: " + value);
    }
    return value;
  }
}
