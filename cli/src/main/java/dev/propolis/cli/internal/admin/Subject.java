package dev.propolis.cli.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.propolis.cli.internal.CommandException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A client, a role or a group, as the operator names it. */
record Subject(String kind, String name) {
  /** The options that name a client or a role, of which a command takes exactly one. */
  static final class ClientOrRole {
    @Option(names = "--client", required = true, paramLabel = "CLIENT", description = "A client.")
    @Nullable String client;

    @Option(names = "--role", required = true, paramLabel = "ROLE", description = "A role.")
    @Nullable String role;

    Subject subject() {
      return client != null ? client(client) : new Subject("role", requireNonNull(role));
    }
  }

  static Subject client(String name) {
    return new Subject("client", name);
  }

  /** Returns the subject's part of a route. A valid name needs no escaping there. */
  String path() throws CommandException {
    return "/" + kind + "s/" + Administrator.checkName(name);
  }

  @Override
  public String toString() {
    return kind + " " + name;
  }
}
