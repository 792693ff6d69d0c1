package dev.propolis.cli.internal.admin;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin audit}. */
@Command(name = "audit", description = "List the recorded changes, the newest first.")
final class AuditCommand implements Callable<Integer> {
  @ParentCommand AdminCommand admin;

  @Option(names = "--client", paramLabel = "CLIENT", description = "Only changes to this client.")
  String client = "";

  @Option(
      names = "--event",
      paramLabel = "EVENT",
      description = "Only this kind, as in rule_added.")
  String event = "";

  @Option(names = "--actor", paramLabel = "ACTOR", description = "Only changes by this actor.")
  String actor = "";

  @Option(names = "--search", paramLabel = "TEXT", description = "Only changes that mention this.")
  String text = "";

  @Option(names = "--limit", paramLabel = "N", description = "How many at most. Default: 100.")
  int limit = 100;

  @Override
  public Integer call() throws IOException, CommandException {
    if (limit < 1) {
      throw new CommandException("--limit must be at least 1");
    }
    admin.json.list(
        admin
            .api()
            .changes(Map.of("client", client, "event", event, "actor", actor, "text", text), limit),
        each ->
            Printable.whole(
                each.time() + " " + each.event() + " by " + each.actor() + ": " + each.detail()));
    return 0;
  }
}
