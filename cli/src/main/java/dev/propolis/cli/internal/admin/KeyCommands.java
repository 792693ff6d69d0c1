package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.KeyApi.NewRoot;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin keys}. */
@Command(name = "keys", description = "Manage the keys that sign tokens and grants.")
final class KeyCommands {
  private static final String CONFIRMATION = "--lose-sealed-messages";

  @ParentCommand AdminCommand admin;

  @Command(
      name = "rotate",
      description = "Sign with new keys. The root key, and all that is issued, stay valid.")
  void rotate() throws IOException, CommandException {
    Optional<Instant> until = admin.api().rotateKeys().retiredKeysPublishedUntil();
    System.out.println(
        "rotated the token and grant keys; "
            + until
                .map(time -> "tokens under retired keys stay valid until " + time)
                .orElse("no token under a retired key is live"));
  }

  @Command(
      name = "replace-root",
      description =
          "Replace the root key and all signing keys, and print the new root key. Ends all tokens and relay enrolments.")
  void replaceRoot(
      @Option(
              names = CONFIRMATION,
              description = "Confirm that no stored sealed message will ever open again.")
          boolean confirmed)
      throws IOException, CommandException {
    if (!confirmed) {
      throw new CommandException(
          "under a new root key, no queued or retained sealed message ever opens again, and every broker must be set up anew; to go on, add "
              + CONFIRMATION);
    }
    Administrator administrator = admin.administrator();
    String oldRoot = administrator.api().rootKey();
    NewRoot answer = administrator.api().replaceRoot(oldRoot);
    String root = Printable.of(answer.rootKey());
    System.out.println(root);
    System.err.println(
        """
        propolis: replaced the root key, and ended all tokens and relay enrolments.
        Sealed topics are out of order until you do this for each broker (%s):
          1. Put <root-key>%s</root-key> in its extension's conf/config.xml.
          2. Restart it. Its pinned device then enrols the new relay and stream TA.
          3. Check that with `propolis tee --dir D --audience AUDIENCE show`.
        Clients need no new settings, and seal again with their first token after step 2.\
        """
            .formatted(
                String.join(", ", answer.brokers().stream().map(Printable::of).toList()), root));
    if (administrator.replaceRootOfOwnBroker(oldRoot, root)) {
      System.err.println(
          "For the stack's own broker, step 1 is done, and restarting `propolis up` does the rest.");
    }
  }
}
