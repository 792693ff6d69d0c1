package dev.propolis.cli.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.WholePolicyApi.Difference;
import dev.propolis.adminapi.internal.WholePolicyApi.PolicyOutcome;
import dev.propolis.adminapi.internal.WholePolicyApi.RightChange;
import dev.propolis.adminapi.internal.WholePolicyApi.WholePolicy;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.policy.PolicyReader;
import dev.propolis.tools.internal.admin.policy.PolicyWriter;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.SmallFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin policy}. */
@Command(name = "policy", description = "Keep the whole policy in one file.")
final class PolicyCommands {
  @ParentCommand AdminCommand admin;

  @Command(name = "export", description = "Print the whole policy as YAML. It has no secret.")
  void export() throws IOException, CommandException {
    if (admin.json.wanted) {
      throw new CommandException("a policy file is YAML; leave out --json");
    }
    // As bytes, since the file is UTF-8 whatever the terminal is.
    System.out.writeBytes(PolicyWriter.write(admin.api().exportPolicy()).getBytes(UTF_8));
    if (System.out.checkError()) {
      throw new CommandException("the policy could not be written in full");
    }
  }

  @Command(
      name = "apply",
      description =
          "Make the policy what a file says, in one transaction, and print the difference.")
  void apply(
      @Parameters(paramLabel = "FILE") Path file,
      @Option(names = "--dry-run", description = "Print the difference, and change nothing.")
          boolean dryRun,
      @Option(
              names = "--expect",
              paramLabel = "FINGERPRINT",
              description =
                  "Change nothing unless the changes are those of the dry run that printed this.")
          @Nullable String expected)
      throws IOException, CommandException {
    if (dryRun && expected != null) {
      throw new CommandException(
          "--expect takes what an earlier --dry-run has printed; give only one of them");
    }
    WholePolicy policy =
        PolicyReader.read(file.toString(), SmallFiles.read(file, PolicyReader.MAX_FILE_SIZE));
    PolicyOutcome outcome =
        dryRun
            ? admin.api().previewPolicy(policy)
            : admin.api().applyPolicy(policy, Optional.ofNullable(expected));
    outcome.warnings().forEach(warning -> Notices.say("WARNING: " + Printable.whole(warning)));
    admin.json.show(outcome, () -> print(outcome, dryRun));
    if (dryRun) {
      Notices.say(
          "nothing was changed; to make exactly these changes, apply with --expect "
              + Printable.of(outcome.fingerprint()));
    }
  }

  private static void print(PolicyOutcome outcome, boolean dryRun) {
    for (Difference each : outcome.differences()) {
      System.out.println((each.added() ? "+ " : "- ") + Printable.whole(each.what()));
    }
    for (RightChange each : outcome.rights()) {
      System.out.println(
          Printable.whole(
              String.join(
                  " ",
                  each.client(),
                  each.gained() ? "gains" : "loses",
                  each.action().label(),
                  each.filter())));
    }
    if (outcome.differences().isEmpty()) {
      System.out.println("no changes");
    } else if (!dryRun) {
      Report.change("applied the policy", outcome.change());
    }
  }
}
