package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.SmallFiles;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin broker}. */
@Command(name = "broker", description = "Add, list and remove brokers, each with its own audience.")
final class BrokerCommands {
  @ParentCommand AdminCommand admin;

  @Command(
      name = "add",
      description = "Add a broker, and print the path of a file with the values for its extension.")
  void add(@Parameters(paramLabel = "AUDIENCE") String audience)
      throws IOException, CommandException {
    Path file = admin.administrator().addBroker(audience);
    Notices.say("with several brokers, each token request must name its audience");
    System.out.println(file);
  }

  @Command(name = "list", description = "List the brokers with their enrolled relays.")
  void list() throws IOException, CommandException {
    admin.json.list(
        admin.api().brokers(),
        broker ->
            broker.audience()
                + ": "
                + broker.tee().map(relay -> "relay " + relay).orElse("no relay"));
  }

  @Command(name = "remove", description = "End a broker's secret, and issue no more tokens for it.")
  void remove(@Parameters(paramLabel = "AUDIENCE") String audience)
      throws IOException, CommandException {
    admin
        .administrator()
        .removeBroker(audience)
        .olderGrantsExpireAt()
        .ifPresent(
            time ->
                Notices.say(
                    "stop that broker: it hears of no more revocations, and takes its tokens until they expire at "
                        + time));
    System.out.println("removed broker " + audience);
  }

  @Command(
      name = "tls-key",
      description = "Register the TLS key that clients are told to expect of a broker.")
  void tlsKey(
      @Parameters(paramLabel = "AUDIENCE") String audience,
      @Parameters(paramLabel = "CERTIFICATE", description = "A PEM file.") Path certificate)
      throws IOException, CommandException {
    String pem = SmallFiles.read(certificate, SmallFiles.MAX_SIZE);
    // The server would refuse it too, but only once it had been sent.
    if (pem.contains("PRIVATE KEY")) {
      throw new CommandException(
          certificate + " holds a private key; name a file with the certificate alone");
    }
    admin.api().registerTlsKey(audience, pem);
    System.out.println("registered the TLS key of broker " + audience);
  }
}
