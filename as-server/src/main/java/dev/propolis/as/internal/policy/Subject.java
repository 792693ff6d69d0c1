package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.Arrays;

/** A client, a role or a group, which may not exist. Each kind has its own names. */
public record Subject(Kind kind, String name) {
  public enum Kind {
    CLIENT("client", "client"),
    ROLE("role", "policy_role"),
    GROUP("group", "policy_group");

    public final String label;
    final String table;

    Kind(String label, String table) {
      this.label = label;
      this.table = table;
    }

    /** The kind's name in routes and listings. */
    public String plural() {
      return label + "s";
    }
  }

  public static Subject client(String name) {
    return new Subject(Kind.CLIENT, name);
  }

  public static Subject fromRoute(String plural, String name) {
    return new Subject(kindFromRoute(plural), name);
  }

  public static Kind kindFromRoute(String plural) {
    return Arrays.stream(Kind.values())
        .filter(kind -> kind.plural().equals(plural))
        .findFirst()
        .orElseThrow(() -> Refusal.notFound("There is no such route."));
  }

  /** Returns words that are safe in a log and in a refusal. */
  @Override
  public String toString() {
    return kind.label + " '" + Printable.of(name) + "'";
  }
}
