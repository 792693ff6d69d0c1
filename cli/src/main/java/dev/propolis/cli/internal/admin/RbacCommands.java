package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.admin.migration.FileRbac;
import dev.propolis.tools.internal.admin.migration.ImportPlan;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.SmallFiles;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin rbac}. */
@Command(name = "rbac", description = "Move from HiveMQ's File RBAC extension.")
final class RbacCommands {
  @ParentCommand AdminCommand admin;

  @Command(
      name = "import",
      description = "Add the roles and users of a credentials.xml. Run it again to resume.")
  void importCredentials(
      @Parameters(paramLabel = "FILE") Path file,
      @Option(
              names = "--inexact",
              paramLabel = "narrow|widen",
              description = "What to do with permissions that no rule can state exactly.")
          FileRbac.@Nullable Inexact inexact,
      @Option(
              names = "--role-prefix",
              paramLabel = "TEXT",
              defaultValue = "",
              description = "Put this before each role's name.")
          String rolePrefix,
      @Option(names = "--dry-run", description = "Check and print the plan, and change nothing.")
          boolean dryRun)
      throws IOException, CommandException {
    byte[] content = SmallFiles.bytes(file, ImportPlan.MAX_FILE_SIZE);
    admin.runImport(FileRbac.read(file.toString(), content, inexact, rolePrefix), dryRun);
  }
}
