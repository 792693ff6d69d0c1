package dev.propolis.tools.internal.admin;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a folder says that an authorization server and one of its brokers are. */
public interface Endpoints {
  /** {@code audience} is null for the folder's only broker. */
  static Endpoints open(StackFolder folder, @Nullable String audience)
      throws IOException, CommandException {
    if (Files.exists(folder.installation())) {
      return new InstalledEndpoints(folder, audience);
    } else if (Files.exists(folder.description())) {
      String url = Json.read(folder.description(), stack -> stack.text("as_url"));
      return new StackEndpoints(folder, url, requireNonNullElse(audience, StackFolder.AUDIENCE));
    } else if (Files.exists(folder.lock())) {
      throw new CommandException(
          "the stack in %s has not started yet; wait until `propolis up` prints \"ready\", or run it again if it has ended"
              .formatted(folder.root()));
    } else if (!Files.notExists(folder.installation())) {
      // Neither there nor absent: this user cannot look.
      throw new CommandException(folder.root() + " is not a folder that this user may read");
    }
    throw new CommandException(
        folder.root() + " holds no stack; make one with `propolis up` or `propolis init server`");
  }

  String serverUrl();

  String audience() throws IOException, CommandException;

  /** Returns what every client's properties file has. */
  List<Map.Entry<String, Object>> clientSettings() throws IOException, CommandException;
}
