package dev.propolis.tools.internal.install;

import dev.propolis.extension.internal.config.ConfigFile;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.extension.internal.config.StartException;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.SmallFiles;
import dev.propolis.tools.internal.common.Xml;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.w3c.dom.Element;

/** The checks of a HiveMQ home folder, and of the server that its extension names. */
record BrokerChecks(Path home, Map<String, String> environment, Clock clock, Machine machine) {

  /** Half of what a broker allows a token to start in the future. */
  private static final Duration MAX_SKEW = Duration.ofSeconds(30);

  private static final String SERVER = "authorization server";
  private static final String OPEN_JMX = "jmxremote.authenticate=false";
  private static final String JMX_SWITCH = "HIVEMQ_JMX_ENABLED";

  void run(Findings findings, boolean besideServerKeys) throws CommandException {
    if (!Files.isDirectory(extensions())) {
      throw new CommandException(
          home + " is not a HiveMQ home folder: there is no " + extensions());
    }
    new HiveMqCheck(home.resolve("bin/hivemq.jar")).run(findings, besideServerKeys);
    findings.check("allow-all", this::checkAllowAll);
    findings.check("JMX", this::checkJmx);
    findings.check("TLS listener", this::checkListener);
    CertificateChecks certificates = new CertificateChecks(findings, clock.instant());
    certificates.ofListeners(home, brokerConfig(), environment);
    findings.check("extension", this::checkExtension);
    ConfigFile file;
    try {
      file = ConfigFile.read(extensions().resolve("propolis"), environment);
    } catch (StartException e) {
      findings.fault("configuration", CommandException.describe(e));
      findings.skip("TEE, server, machine, root key and clock", "they need the configuration");
      return;
    }
    ExtensionConfig settings = file.config();
    findings.check("configuration", () -> checkConfigIsPrivate(file));
    findings.check("TEE", () -> checkTee(settings));
    ServerTime answer;
    try {
      answer = ServerTime.ask(settings, clock);
    } catch (IOException | CommandException e) {
      findings.fault(SERVER, CommandException.describe(e));
      findings.skip("machine, root key and clock", "they need the server's answer");
      return;
    }
    findings.check(SERVER, () -> answer.url() + " knows this broker");
    certificates.ofChain("server's certificate", answer.chain());
    findings.check("machine", () -> checkMachine(answer.url()));
    findings.check("root key", () -> checkRootKey(settings, answer));
    findings.check("clock", () -> checkClock(answer.skew()));
  }

  /** Goes by the id too, as a folder can be renamed. */
  private String checkAllowAll() throws IOException, CommandException {
    try (DirectoryStream<Path> installed = Files.newDirectoryStream(extensions())) {
      for (Path extension : installed) {
        Path descriptor = extension.resolve("hivemq-extension.xml");
        if (Files.exists(descriptor)
            && Xml.find(readXml(descriptor), "id").orElse("").contains("allow-all")) {
          throw new CommandException(
              "delete "
                  + extension
                  + (Files.exists(extension.resolve("DISABLED"))
                      ? "; it is disabled, but once enabled it"
                      : "; it")
                  + " admits everyone whenever Propolis is not running");
        }
      }
    }
    return "it is not installed";
  }

  private String checkJmx() throws IOException, CommandException {
    for (String variable :
        List.of("JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
      if (environment.getOrDefault(variable, "").contains(OPEN_JMX)) {
        throw new CommandException(variable + " opens it without authentication");
      }
    }
    Path script = home.resolve("bin/run.sh");
    boolean switchedOff = !List.of("", "true").contains(environment.getOrDefault(JMX_SWITCH, ""));
    String verdict = "bin/run.sh does not open it without authentication";
    String previous = "";
    for (String line :
        SmallFiles.read(script, SmallFiles.MAX_SIZE).lines().map(String::strip).toList()) {
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      if (line.contains(OPEN_JMX)) {
        boolean hasSwitch = previous.contains(JMX_SWITCH);
        if (!hasSwitch || !switchedOff) {
          throw new CommandException(
              script
                  + " opens it without authentication, which lets anyone run code in the broker; "
                  + (hasSwitch
                      ? "set " + JMX_SWITCH + "=false for the broker and the doctor, or "
                      : "")
                  + "remove its jmxremote options");
        }
        verdict = "it is off, provided that the broker has " + JMX_SWITCH + "=false too";
      }
      previous = line;
    }
    return verdict;
  }

  private String checkListener() throws IOException, CommandException {
    Path config = brokerConfig();
    Element root = readXml(config);
    if (Xml.find(root, "tls-tcp-listener").isEmpty()
        && Xml.find(root, "tls-websocket-listener").isEmpty()) {
      throw new CommandException(config + " has none, and Propolis takes tokens only over TLS");
    }
    return "there is one";
  }

  private String checkExtension() throws IOException, CommandException {
    Path extension = extensions().resolve("propolis");
    if (!Files.exists(extension.resolve("propolis.jar"))) {
      throw new CommandException("unzip the extension into " + extensions());
    } else if (Files.exists(extension.resolve("DISABLED"))) {
      throw new CommandException("it is disabled; delete " + extension.resolve("DISABLED"));
    }
    return "Propolis "
        + Xml.find(readXml(extension.resolve("hivemq-extension.xml")), "version").orElse("");
  }

  private String checkConfigIsPrivate(ConfigFile file) throws IOException, CommandException {
    if (file.hasItsSecretsInTheEnvironment()) {
      return "its secrets are in the environment";
    }
    requirePrivate(extensions().resolve("propolis/conf/config.xml"));
    return "other users cannot read it";
  }

  static void requirePrivate(Path file) throws IOException, CommandException {
    if (Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_READ)) {
      throw new CommandException("every user can read " + file + "; run chmod 600 on it");
    }
  }

  private static String checkTee(ExtensionConfig settings) throws CommandException {
    ExtensionConfig.Tee tee = settings.tee();
    if (tee != null && tee.simulator()) {
      throw new CommandException(
          "the simulator is a development TEE, which protects nothing from this host");
    }
    return tee != null
        ? "OP-TEE; `doctor --dir` shows whether it is enrolled as a development TEE"
        : "none, so this broker has no sealed topics";
  }

  private String checkMachine(HttpsUrl server) throws CommandException {
    if (machine.isAt(server.endpoint("").getHost())) {
      throw new CommandException(
          "the authorization server is on this machine, so "
              + Machine.NO_PROTECTION
              + "; give each a machine of its own");
    }
    return "the authorization server's address is not this machine's";
  }

  private static String checkRootKey(ExtensionConfig settings, ServerTime answer)
      throws CommandException {
    try {
      answer.signer().verify(settings.rootKey(), answer.time());
      return "it is the server's";
    } catch (NotAuthenticException e) {
      throw new CommandException("<root-key> is not the server's; it may have been replaced");
    }
  }

  private static String checkClock(Duration skew) throws CommandException {
    if (skew.abs().compareTo(MAX_SKEW) > 0) {
      throw new CommandException(
          "this machine is %d s %s the authorization server; run NTP on both"
              .formatted(skew.abs().toSeconds(), skew.isNegative() ? "behind" : "ahead of"));
    }
    return "within " + MAX_SKEW.toSeconds() + " s of the server's";
  }

  private Path brokerConfig() {
    return folder("HIVEMQ_CONFIG_FOLDER", "conf").resolve("config.xml");
  }

  private Path extensions() {
    return folder("HIVEMQ_EXTENSION_FOLDER", "extensions");
  }

  private Path folder(String variable, String standard) {
    return home.resolve(environment.getOrDefault(variable, standard));
  }

  private static Element readXml(Path file) throws IOException, CommandException {
    return Xml.parse(file.toString(), SmallFiles.bytes(file, SmallFiles.MAX_SIZE));
  }
}
