package dev.propolis.client.internal;

import org.jspecify.annotations.Nullable;

/** Where a session gets its credentials. */
public interface TokenSource {
  /**
   * Blocks until the server has answered. Throws {@link PropolisException} if it gives no token.
   *
   * @param cnonce the last that the broker has hinted
   */
  Credentials fetch(@Nullable String cnonce);
}
