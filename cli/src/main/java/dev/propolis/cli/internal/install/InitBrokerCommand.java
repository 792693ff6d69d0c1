package dev.propolis.cli.internal.install;

import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.install.BrokerSetup;
import dev.propolis.tools.internal.install.Machine;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code propolis init broker}. */
@Command(
    name = "broker",
    description =
        "Register a broker with the running server, and write the files to copy into its home.")
final class InitBrokerCommand implements Callable<Integer> {

  @Option(
      names = "--dir",
      required = true,
      paramLabel = "D",
      description = "The folder of `init server`.")
  Path dir;

  @Option(
      names = "--audience",
      required = true,
      paramLabel = "AUDIENCE",
      description = "A name for the broker.")
  String audience;

  @Option(
      names = "--host",
      required = true,
      paramLabel = "HOST",
      description = "Where clients reach the broker.")
  String host;

  @Option(names = "--port", paramLabel = "PORT", description = "Its TLS port. Default: 8883.")
  int port = 8883;

  @Option(
      names = "--tee",
      required = true,
      paramLabel = "optee|optee-development|simulator|none",
      description = "Where its relay runs. Without one it has no sealed topics.")
  String tee;

  @Option(
      names = "--ca",
      paramLabel = "PEM",
      description =
          "The CA of the broker's TLS listener. Default: write a new listener, with a key from a new CA.")
  @Nullable Path caFile;

  @Option(
      names = "--same-machine",
      description =
          "Accept a broker on the server's machine, as for a trial. That protects nothing from its host.")
  boolean sameMachine;

  @Override
  public Integer call() throws IOException, CommandException, GeneralSecurityException {
    Optional<TeeKind> kind = TeeKind.ofLabel(tee);
    if (kind.isEmpty() && !tee.equals("none")) {
      throw new CommandException("--tee must be optee, optee-development, simulator or none");
    }
    Path home =
        new BrokerSetup(new StackFolder(dir), audience, host, port, kind, caFile, sameMachine)
            .write(Machine.THIS);
    System.out.println(home);
    if (kind.filter(TeeKind::isDevelopment).isPresent()) {
      Notices.say(
          "WARNING: this TEE protects nothing from the broker's host, and this broker's clients will accept it");
    }
    Notices.say(
        "copy that folder's content into HiveMQ's home, for the broker's user alone to read");
    if (caFile == null) {
      Notices.say("add the listener in conf/propolis-listener.xml to HiveMQ's conf/config.xml");
    }
    return 0;
  }
}
