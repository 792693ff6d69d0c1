package dev.propolis.client.internal.session;

import static java.util.Objects.requireNonNull;

import dev.propolis.client.PropolisAsyncClient;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets the library's other public packages reach a client's session, which its API does not show.
 */
public final class Sessions {
  private static volatile @Nullable Function<PropolisAsyncClient, Session> access;

  private Sessions() {}

  public static void grant(Function<PropolisAsyncClient, Session> given) {
    access = given;
  }

  public static Session of(PropolisAsyncClient client) {
    return requireNonNull(access).apply(client);
  }
}
