package dev.propolis.tools.internal.install;

import dev.propolis.adminapi.internal.BrokerApi.BrokerKeys;
import dev.propolis.adminapi.internal.BrokerApi.Relay;
import dev.propolis.adminapi.internal.BrokerApi.Reported;
import dev.propolis.extension.internal.config.ConfigFile;
import dev.propolis.extension.internal.config.StartException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.InstalledEndpoints;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The checks that need the admin token, which must never be on a broker's host. */
record AdminChecks(StackFolder folder, Machine machine) {
  void run(Findings findings) throws IOException, CommandException {
    InstalledEndpoints endpoints = InstalledEndpoints.open(folder);
    findings.check("server's keys", this::checkKeysArePrivate);
    for (String audience : endpoints.audiences()) {
      report(
          findings,
          "machine of " + audience,
          Placement.of(machine, endpoints.serverUrl(), endpoints.brokerHost(audience)));
    }
    AdminApi api = new Administrator(folder).api();
    try {
      api.rootKey();
    } catch (CommandException e) {
      findings.fault("admin API", String.valueOf(e.getMessage()));
      findings.skip("enrolled TEEs", "they need the admin API");
      return;
    }
    findings.check("admin API", () -> endpoints.serverUrl() + " takes the admin token");
    new CertificateChecks(findings, Instant.now()).knownTo(api);
    for (String audience : endpoints.audiences()) {
      findings.check(
          "enrolled TEE of " + Printable.of(audience), () -> checkEnrolment(api, audience));
    }
  }

  private static void report(Findings findings, String subject, Placement placement) {
    switch (placement.verdict()) {
      case APART -> findings.check(subject, placement::evidence);
      case TOGETHER ->
          findings.fault(
              subject,
              placement.evidence()
                  + ", so "
                  + Machine.NO_PROTECTION
                  + "; give each a machine of its own");
      case ONE_ADDRESS, UNKNOWN ->
          findings.skip(
              subject,
              placement.evidence()
                  + "; run `doctor --hivemq` there to see whether it is the server's machine, which would protect nothing");
    }
  }

  private String checkKeysArePrivate() throws IOException, CommandException {
    for (String name :
        List.of(
            "admin-token",
            "master-key",
            "tls-key.pem",
            "database-password",
            "database-ssl-password")) {
      Path file = folder.server().resolve(name);
      if (Files.exists(file)) {
        BrokerChecks.requirePrivate(file);
      }
    }
    if (Files.isDirectory(folder.caKeys())) {
      try (DirectoryStream<Path> keys = Files.newDirectoryStream(folder.caKeys())) {
        for (Path key : keys) {
          BrokerChecks.requirePrivate(key);
        }
      }
    }
    return "other users cannot read them";
  }

  private String checkEnrolment(AdminApi api, String audience)
      throws IOException, CommandException {
    BrokerKeys keys = api.tee(audience).keys();
    Optional<Relay> relay = keys.tee();
    boolean isPinned = keys.device().isPresent();
    if (keys.reported().filter(Reported::otherDevice).isPresent()) {
      throw new CommandException(
          "the broker reports another device; unless you have changed the board yourself, suspect its host");
    }
    if (relay.isPresent()) {
      if (relay.get().backEnd().isDevelopment()) {
        throw new CommandException(
            relay.get().backEnd().label()
                + " is a development TEE, which protects nothing from the broker's host");
      }
      if (!isPinned) {
        throw new CommandException(
            "it has pinned no device, so nothing shows that its TAs were built for production; upgrade the extension and the TAs, and suspect the host if that does not help");
      }
      return relay.get().toString();
    }
    if (isPinned) {
      throw new CommandException(
          "its device has endorsed no relay under the new root key, so sealed topics do not work; put that key in the broker's config.xml, and restart it");
    }
    Path extension = folder.filesOfBroker(audience).resolve("extensions/propolis");
    try {
      if (Files.exists(extension.resolve("conf/config.xml"))
          && ConfigFile.read(extension, Map.of()).config().tee() != null) {
        throw new CommandException("none, so sealed topics do not work; run `propolis tee enrol`");
      }
    } catch (StartException e) {
      throw new CommandException(CommandException.describe(e));
    }
    return "none, so it has no sealed topics";
  }
}
