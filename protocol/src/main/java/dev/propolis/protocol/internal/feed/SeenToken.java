package dev.propolis.protocol.internal.feed;

import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * What a broker keeps of a token, to show the AS that this client has had one for it. Only the AS
 * can work out the id from the other two.
 */
public record SeenToken(String client, long revision, String id) {
  public static final String PATH = "/feed/tokens";
  public static final int MAX_PER_REQUEST = 500;

  private static final int VERSION = 1;

  public static String write(Collection<SeenToken> tokens) {
    return JsonMembers.write(
        VERSION,
        Map.of(
            "tokens",
            tokens.stream()
                .map(
                    token ->
                        Map.of("client", token.client, "issued", token.revision, "jti", token.id))
                .toList()));
  }

  public static List<SeenToken> parse(String text) throws FormatException {
    JsonMembers json = JsonMembers.parse(text, "list of tokens", VERSION);
    return json.objects("tokens", SeenToken::read);
  }

  private static SeenToken read(JsonMembers json) throws FormatException {
    long revision = json.number("issued");
    if (revision < 0) {
      throw json.invalid("issued");
    }
    return new SeenToken(Names.check(json.text("client")), revision, json.text("jti"));
  }
}
