package dev.propolis.tools.internal.admin;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The folder of {@code propolis up}. */
public record StackEndpoints(
    StackFolder folder, @Override String serverUrl, @Override String audience)
    implements Endpoints {

  @Override
  public List<Map.Entry<String, Object>> clientSettings() throws IOException, CommandException {
    if (!audience.equals(StackFolder.AUDIENCE)) {
      throw new CommandException("a stack knows the address of its own broker only");
    }
    return Json.read(
        folder.description(),
        stack ->
            List.of(
                Map.entry("as.url", serverUrl),
                Map.entry("audience", audience),
                Map.entry("broker.host", stack.text("broker_host")),
                Map.entry("broker.port", stack.number("broker_port")),
                Map.entry("ca.file", folder.caFile()),
                Map.entry("tee.accept-development", true)));
  }

  /** Returns the key that the relay of the stack's broker gave at its start, while that runs. */
  public Optional<String> runningRelayKey() throws IOException, CommandException {
    return Json.read(
        folder.description(),
        stack ->
            ProcessHandle.of(stack.number("broker_pid")).isPresent()
                ? stack.optionalText("relay_key")
                : Optional.empty());
  }
}
