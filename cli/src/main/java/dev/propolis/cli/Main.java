package dev.propolis.cli;

import dev.propolis.cli.internal.admin.AdminCommand;
import dev.propolis.cli.internal.admin.TeeCommand;
import dev.propolis.cli.internal.bridge.BridgeCommand;
import dev.propolis.cli.internal.install.CertificateCommand;
import dev.propolis.cli.internal.install.DoctorCommand;
import dev.propolis.cli.internal.install.InitCommand;
import dev.propolis.cli.internal.messaging.ProxyCommand;
import dev.propolis.cli.internal.messaging.PubCommand;
import dev.propolis.cli.internal.messaging.SubCommand;
import dev.propolis.cli.internal.stack.DemoCommand;
import dev.propolis.cli.internal.stack.UpCommand;
import dev.propolis.cli.internal.stream.StreamCommand;
import dev.propolis.client.PropolisException;
import dev.propolis.query.ViolationException;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code propolis} command. Results go to stdout, and all else to stderr. */
@Command(name = "propolis", description = "MQTT on HiveMQ without trusting the broker's host.")
public final class Main {
  /** The exit status after evidence of tampering, which a script can tell from other failures. */
  private static final int VIOLATION = 3;

  private static final List<Class<?>> COMMANDS =
      List.of(
          DemoCommand.class,
          UpCommand.class,
          InitCommand.class,
          CertificateCommand.class,
          DoctorCommand.class,
          AdminCommand.class,
          TeeCommand.class,
          PubCommand.class,
          SubCommand.class,
          ProxyCommand.class,
          StreamCommand.class,
          BridgeCommand.class);

  @Option(
      names = "--help",
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Print the version.")
  boolean version;

  private Main() {}

  /** Runs the command, and exits with 0 on success, 1 on failure and 2 on a usage error. */
  public static void main(String[] args) {
    System.exit(commandLine(args).execute(args));
  }

  /** To read every command's options takes a quarter of a second, so it has only the one named. */
  static CommandLine commandLine(String... args) {
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(
                type -> args.length > 0 && type.getAnnotation(Command.class).name().equals(args[0]))
            .toList();
    CommandLine line = new CommandLine(new Main());
    (named.isEmpty() ? COMMANDS : named).forEach(line::addSubcommand);
    line.getCommandSpec().version("propolis " + Main.class.getPackage().getImplementationVersion());
    // A payload is data, even if it starts with @ or looks like an option.
    return line.setExpandAtFiles(false)
        .setAllowOptionsAsOptionParameters(true)
        .setAllowSubcommandsAsOptionParameters(true)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler((failure, command, parsed) -> report(failure));
  }

  private static int report(Exception failure) throws Exception {
    if (failure instanceof ViolationException) {
      Notices.say("violation: " + failure.getMessage());
      return VIOLATION;
    } else if (failure instanceof CommandException
        || failure instanceof PropolisException
        || failure instanceof IOException) {
      Notices.say(CommandException.describe(failure));
      return 1;
    }
    throw failure;
  }
}
