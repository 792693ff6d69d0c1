package dev.propolis.tools.internal.admin;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.StackFolder;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The folder of {@code propolis up}. */
public record StackEndpoints(StackFolder folder, Json stack, @Override String audience)
    implements Endpoints {
  @Override
  public String serverUrl() throws CommandException {
    return stack.text("as_url");
  }

  @Override
  public List<Map.Entry<String, Object>> clientSettings() throws CommandException {
    if (!audience.equals(StackFolder.AUDIENCE)) {
      throw new CommandException("a stack knows the address of its own broker only");
    }
    return List.of(
        Map.entry("as.url", serverUrl()),
        Map.entry("audience", audience),
        Map.entry("broker.host", stack.text("broker_host")),
        Map.entry("broker.port", stack.number("broker_port")),
        Map.entry("ca.file", folder.caFile()),
        Map.entry("tee.accept-development", true));
  }

  /** Returns the key that the relay of the stack's broker gave at its start, while that runs. */
  public Optional<String> runningRelayKey() throws CommandException {
    return ProcessHandle.of(stack.number("broker_pid"))
        .flatMap(broker -> stack.optionalText("relay_key"));
  }
}
