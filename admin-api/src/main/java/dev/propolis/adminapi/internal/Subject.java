package dev.propolis.adminapi.internal;

import dev.propolis.adminapi.internal.Member.ClientName;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.Locale;

/** A client, a role or a group, which may not exist. Each kind has its own names. */
public record Subject(Kind kind, @ClientName String name) {
  public enum Kind {
    CLIENT,
    ROLE,
    GROUP;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    /** The kind's name in routes and listings. */
    public String plural() {
      return label() + "s";
    }
  }

  public static Subject client(String name) {
    return new Subject(Kind.CLIENT, name);
  }

  public static Subject role(String name) {
    return new Subject(Kind.ROLE, name);
  }

  /** Returns words that are safe in a log and in a refusal. */
  @Override
  public String toString() {
    return kind.label() + " '" + Printable.of(name) + "'";
  }
}
