package dev.propolis.client.internal.credentials;

import dev.propolis.client.PropolisException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a session gets its credentials. */
public interface TokenSource {
  /**
   * Blocks until the server has answered. Throws {@link PropolisException} if it gives no token.
   *
   * @param cnonce the last that the broker has hinted
   */
  Credentials fetch(@Nullable String cnonce);

  /**
   * Calls another of the server's routes as this client, and blocks until it has answered.
   *
   * @param refused completes "the authorization server refuses"
   */
  default <T> T call(
      String path, Map<String, Object> parameters, String refused, JsonMembers.Reader<T> reader) {
    throw new PropolisException(
        PropolisException.Kind.SERVER_UNAVAILABLE, "this client has no authorization server", null);
  }
}
