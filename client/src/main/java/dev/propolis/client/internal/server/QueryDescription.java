package dev.propolis.client.internal.server;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.client.stream.DeployedQuery;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Fetches a query's manifest and memberships from the authorization server, page by page. */
public final class QueryDescription implements DeployedQuery {
  private record Page(
      Bytes rootKey, Bytes manifest, List<Bytes> memberships, long last, boolean more) {}

  private final Page first;
  private final List<Bytes> memberships;

  private QueryDescription(Page first, List<Bytes> memberships) {
    this.first = first;
    this.memberships = memberships;
  }

  public static CompletableFuture<DeployedQuery> fetch(
      TokenSource server, String name, long afterVersion) {
    return CompletableFuture.supplyAsync(() -> fetchAll(server, name, afterVersion), Threads.POOL);
  }

  @Override
  public byte[] rootKey() {
    return first.rootKey().toByteArray();
  }

  @Override
  public byte[] manifest() {
    return first.manifest().toByteArray();
  }

  @Override
  public List<byte[]> memberships() {
    return memberships.stream().map(Bytes::toByteArray).toList();
  }

  /** Blocks until the server has answered. */
  public static DeployedQuery fetchAll(TokenSource server, String name, long afterVersion) {
    Page first = page(server, name, afterVersion);
    List<Bytes> memberships = new ArrayList<>(first.memberships());
    for (Page page = first; page.more(); ) {
      page = page(server, name, page.last());
      if (!page.manifest().equals(first.manifest())) {
        throw new PropolisException(
            PropolisException.Kind.SERVER_UNAVAILABLE,
            "the query was deployed anew meanwhile; ask again",
            null);
      }
      memberships.addAll(page.memberships());
    }
    return new QueryDescription(first, memberships);
  }

  private static Page page(TokenSource server, String name, long afterVersion) {
    return server.call(
        "/query",
        Map.of("name", name, "after", afterVersion),
        "to describe the query",
        json -> {
          List<Bytes> memberships = new ArrayList<>();
          for (String text : json.texts("memberships")) {
            memberships.add(decode(text));
          }
          return new Page(
              decode(json.text("root_key")),
              decode(json.text("manifest")),
              memberships,
              json.number("last"),
              json.flag("more"));
        });
  }

  private static Bytes decode(String text) throws FormatException {
    return Bytes.copyOf(Base64Url.decode(text, "description of a query"));
  }
}
