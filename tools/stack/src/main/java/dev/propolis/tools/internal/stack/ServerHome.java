package dev.propolis.tools.internal.stack;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Distribution;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** The authorization server's folder and its command line. */
final class ServerHome {
  /** The name by which the QEMU guest reaches the server. */
  static final String NAME_IN_GUEST = "as.propolis.internal";

  private ServerHome() {}

  static void create(StackFolder folder, PrivateCa ca)
      throws IOException, GeneralSecurityException {
    PrivateCa.Server tls =
        ca.issue("Propolis authorization server", StackFolder.HOST, "localhost", NAME_IN_GUEST);
    PrivateFiles.write(folder.server().resolve("tls.pem"), PrivateCa.pem(tls.certificate()));
    PrivateFiles.write(
        folder.server().resolve("tls-key.pem"), PrivateCa.pem(tls.keys().getPrivate()));
    PrivateFiles.write(
        folder.server().resolve("device-ca.pem"), Files.readAllBytes(folder.deviceCaFile()));
    PrivateFiles.write(folder.adminToken(), Base64Url.encode(Entropy.bytes(32)) + "\n");
    PrivateFiles.write(
        folder.server().resolve("master-key"), HexFormat.of().formatHex(Entropy.bytes(32)) + "\n");
  }

  /** A stack that has been ready has had a database, whatever the server's own folder shows. */
  static void requireDatabase(StackFolder folder) throws CommandException {
    Path database = folder.server().resolve("data/propolis.mv.db");
    if (Files.exists(folder.description()) && Files.notExists(database)) {
      throw new CommandException(
          database
              + " is missing, and starting afresh would replace the stack's keys. To restore it, put a"
              + " backup of that file into an empty folder of that name; see \"Backup and restore\" in"
              + " docs/operating/operations.md. For a new stack, name a new folder");
    }
  }

  static ProcessBuilder command(StackFolder folder, StackSettings settings, Duration tokenLifetime)
      throws IOException, CommandException {
    // Paths are relative to the working directory, so that no character in the folder's name
    // matters.
    PrivateFiles.write(
        folder.server().resolve("server.properties"),
        PrivateFiles.properties(
            List.of(
                Map.entry("server.address", StackFolder.HOST),
                Map.entry("server.port", settings.serverPort()),
                Map.entry("server.ssl.certificate", "tls.pem"),
                Map.entry("server.ssl.certificate-private-key", "tls-key.pem"),
                Map.entry("server.ssl.client-auth", "want"),
                Map.entry("server.ssl.trust-certificate", "device-ca.pem"),
                Map.entry("propolis.issuer", settings.serverUrl()),
                Map.entry("propolis.data-dir", "data"),
                Map.entry("propolis.console.enabled", true),
                Map.entry("propolis.admin-token-file", "admin-token"),
                Map.entry("propolis.master-key-file", "master-key"),
                Map.entry("propolis.token-lifetime", tokenLifetime))));
    return new ProcessBuilder(
            Distribution.java(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Xmx512m",
            "-jar",
            Distribution.serverJar().toString(),
            "--spring.config.additional-location=file:server.properties")
        .directory(folder.server().toFile());
  }
}
