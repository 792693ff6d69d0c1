package dev.propolis.cli.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.propolis.adminapi.internal.Subject;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a client or a role, of which a command takes exactly one. */
final class ClientOrRole {
  @Option(names = "--client", required = true, paramLabel = "CLIENT", description = "A client.")
  @Nullable String client;

  @Option(names = "--role", required = true, paramLabel = "ROLE", description = "A role.")
  @Nullable String role;

  Subject subject() {
    return client != null ? Subject.client(client) : Subject.role(requireNonNull(role));
  }
}
