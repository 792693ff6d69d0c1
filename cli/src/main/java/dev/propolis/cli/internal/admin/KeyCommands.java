package dev.propolis.cli.internal.admin;

import dev.propolis.cli.internal.CommandException;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin keys}. */
@Command(name = "keys", description = "Manage the keys that sign tokens and grants.")
final class KeyCommands {
  @ParentCommand AdminCommand admin;

  @Command(
      name = "rotate",
      description = "Sign with new keys. The root key, and all that is issued, stay valid.")
  void rotate() throws IOException, CommandException {
    System.out.println(
        "rotated the token and grant keys; "
            + admin
                .api()
                .call("POST", "/keys/rotate", null)
                .optionalText("retired_keys_published_until")
                .map(time -> "tokens under retired keys stay valid until " + time)
                .orElse("no token under a retired key is live"));
  }
}
