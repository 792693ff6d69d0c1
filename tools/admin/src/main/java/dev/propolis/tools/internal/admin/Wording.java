package dev.propolis.tools.internal.admin;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import java.util.List;

/** Puts the server's answers into lines that are safe on a terminal. */
public final class Wording {
  private static final int CHARACTERS_AT_A_TIME = 256;

  private Wording() {}

  public static String change(String what, Json answer) {
    return what
        + "; "
        + answer
            .optionalText("older_grants_expire_at")
            .map(time -> "the last older grant expires at " + time)
            .orElse("no older grant is live");
  }

  /** Prints a change, and to stderr what it does to the tokens and grants from before it. */
  public static void printChange(String what, Json answer) {
    System.out.println(change(what, answer));
    noteOlderGrants(answer);
  }

  public static void noteOlderGrants(Json answer) {
    if (answer.optionalText("older_grants_expire_at").isPresent()) {
      System.err.println(
          "propolis: brokers narrow older tokens at once, and a new right needs a new token; only a hostile host's relay goes by older grants until they expire");
    }
  }

  public static String tokensEnded(String grantsExpireAt) {
    return "brokers end its tokens at once; a hostile host's relay takes its grants until they expire at "
        + grantsExpireAt;
  }

  public static String loss(String reason) {
    return switch (reason) {
      case "no_grant" -> "its last token was a stock client's, with no grant";
      case "no_token_yet" -> "unknown, as it has never taken a token";
      case "no_relay" -> "its broker has no relay enrolled";
      default -> Printable.of(reason);
    };
  }

  public static String rule(Json rule) throws CommandException {
    return "rule %s: %s %s %s%s%s%s"
        .formatted(
            rule.optionalText("id").orElseThrow(),
            rule.text("effect"),
            rule.text("action"),
            whole(rule.text("filter")),
            rule.optionalText("expires_at").map(time -> " until " + time).orElse(""),
            limits(rule),
            rule.optionalText("added_by").map(owner -> ", added by " + owner).orElse(""));
  }

  private static String limits(Json rule) throws CommandException {
    String limits =
        rule.optionalText("max_qos").map(qos -> ", QoS up to " + qos).orElse("")
            + (rule.optionalText("retain").isPresent() ? ", no retain" : "");
    if (rule.optionalText("share_groups").isEmpty()) {
      return limits;
    }
    List<String> groups = rule.texts("share_groups");
    return limits
        + (groups.isEmpty() ? ", no sharing" : ", share groups " + whole(String.join(" ", groups)));
  }

  public static boolean isTrue(Json object, String member) {
    return object.optionalText(member).filter("true"::equals).isPresent();
  }

  /** Escapes a filter without cutting it short: its last level can be what matters. */
  public static String whole(String text) {
    int[] characters = text.codePoints().toArray();
    StringBuilder result = new StringBuilder();
    for (int start = 0; start < characters.length; start += CHARACTERS_AT_A_TIME) {
      int count = Math.min(CHARACTERS_AT_A_TIME, characters.length - start);
      result.append(Printable.of(new String(characters, start, count)));
    }
    return result.toString();
  }
}
