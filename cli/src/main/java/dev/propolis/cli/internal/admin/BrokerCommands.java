package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.SmallFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin broker}. */
@Command(name = "broker", description = "Register further brokers, each as its own audience.")
final class BrokerCommands {
  @ParentCommand AdminCommand admin;

  @Command(
      name = "add",
      description = "Add a broker, and print the path of a file with the values for its extension.")
  void add(@Parameters(paramLabel = "AUDIENCE") String audience)
      throws IOException, CommandException {
    AdminApi api = admin.api();
    String rootKey = api.rootKey();
    Path file = Administrator.secretFile(admin.folder().brokers(), audience, ".properties");
    Json broker = api.registerBroker(audience);
    PrivateFiles.write(
        file,
        PrivateFiles.properties(
            List.of(
                Map.entry("root-key", rootKey),
                Map.entry("audience", audience),
                Map.entry("secret", broker.text("secret")),
                Map.entry("token-key", broker.text("token_key")))));
    System.err.println("propolis: with several brokers, each token request must name its audience");
    System.out.println(file);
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
    admin.api().registerTlsKey(Administrator.checkName(audience), pem);
    System.out.println("registered the TLS key of broker " + audience);
  }
}
