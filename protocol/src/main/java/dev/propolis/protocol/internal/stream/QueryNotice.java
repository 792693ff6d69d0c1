package dev.propolis.protocol.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The broker's word on the queries that concern a connection. It only says when to ask the
 * authorization server.
 *
 * @param sources the manifest hashes of the queries of which the client is a source
 * @param outputs those of the queries whose output it may subscribe to
 * @param shared whether the client is a source, and has had another connection beside this one
 */
public record QueryNotice(Set<String> sources, Set<String> outputs, boolean shared) {
  /** The CONNECT User Property that asks for notices. */
  public static final String PROPERTY = "propolis-queries";

  public static final String TOPIC = "$propolis/queries";

  /** What a connection is taken to know at its start. */
  public static final QueryNotice NONE = new QueryNotice(Set.of(), Set.of(), false);

  private static final int VERSION = 1;
  private static final int MAX_SIZE = 16 * 1024;

  public static QueryNotice parse(byte[] payload) throws FormatException {
    if (payload.length > MAX_SIZE) {
      throw new FormatException("a notice of queries has at most " + MAX_SIZE + " bytes");
    }
    JsonMembers json = JsonMembers.parse(new String(payload, UTF_8), "notice of queries", VERSION);
    return new QueryNotice(
        Set.copyOf(json.texts("sources")), Set.copyOf(json.texts("outputs")), json.flag("shared"));
  }

  public byte[] toByteArray() {
    return JsonMembers.write(
            VERSION,
            Map.of(
                "sources", List.copyOf(sources), "outputs", List.copyOf(outputs), "shared", shared))
        .getBytes(UTF_8);
  }
}
