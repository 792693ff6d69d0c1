package dev.propolis.cli.internal.admin;

import dev.propolis.cli.internal.CommandException;
import dev.propolis.cli.internal.Json;
import dev.propolis.protocol.internal.wire.Printable;

/** Puts the server's answers into lines that are safe on a terminal. */
final class Wording {
  private static final int CHARACTERS_AT_A_TIME = 256;

  private Wording() {}

  static String change(String what, Json answer) {
    return what
        + "; "
        + answer
            .optionalText("older_grants_expire_at")
            .map(time -> "the last older grant expires at " + time)
            .orElse("no older grant is live");
  }

  static String rule(Json rule) throws CommandException {
    return "rule %s: %s %s %s%s"
        .formatted(
            rule.optionalText("id").orElseThrow(),
            rule.text("effect"),
            rule.text("action"),
            whole(rule.text("filter")),
            rule.optionalText("expires_at").map(time -> " until " + time).orElse(""));
  }

  static boolean isTrue(Json object, String member) {
    return object.optionalText(member).filter("true"::equals).isPresent();
  }

  /** Escapes a filter without cutting it short: its last level can be what matters. */
  static String whole(String text) {
    int[] characters = text.codePoints().toArray();
    StringBuilder result = new StringBuilder();
    for (int start = 0; start < characters.length; start += CHARACTERS_AT_A_TIME) {
      int count = Math.min(CHARACTERS_AT_A_TIME, characters.length - start);
      result.append(Printable.of(new String(characters, start, count)));
    }
    return result.toString();
  }
}
