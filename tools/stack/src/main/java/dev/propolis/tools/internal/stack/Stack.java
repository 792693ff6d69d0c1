package dev.propolis.tools.internal.stack;

import dev.propolis.adminapi.internal.BrokerApi.Relay;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** An authorization server and a broker with the extension, as child processes on loopback. */
public final class Stack implements AutoCloseable {
  private static final Duration HOST_START_TIMEOUT = Duration.ofMinutes(3);
  private static final Duration GUEST_START_TIMEOUT = Duration.ofMinutes(10);
  private static final Pattern EXTENSION_FAILED =
      Pattern.compile("(Propolis refuses every client.*)\n");
  private static final String EXTENSION_READY = "Propolis is ready";
  private static final String BROKER_READY = "Started HiveMQ in";
  private static final Pattern RELAY_KEY =
      Pattern.compile("Propolis relay on .* has the public key (\\S+)");

  private final StackFolder folder;
  private final Deque<Child> children = new ArrayDeque<>();
  private @Nullable FileChannel lock;
  private volatile boolean closed;

  /** Makes a stack that has not started. Closing it at any time ends whatever has. */
  public Stack(StackFolder folder) {
    this.folder = folder;
  }

  /**
   * Sets the folder up if it is new, starts both servers, and enrols the first relay. The calling
   * thread must outlive the stack.
   */
  public Running start(Tee tee, Duration tokenLifetime)
      throws IOException, CommandException, InterruptedException {
    lockFolder();
    StackSettings settings =
        Files.exists(folder.settings()) ? StackSettings.read(folder.settings()) : create(tee);
    if (settings.tee() != tee) {
      throw new CommandException(
          folder.root()
              + " was set up with --tee "
              + settings.tee()
              + ", and its sealed messages open only there");
    }
    ServerHome.requireDatabase(folder);
    settings.reservePorts();

    System.err.println("starting the authorization server");
    Child server =
        launch(
            "the authorization server", ServerHome.command(folder, settings, tokenLifetime), "as");
    BrokerHome home = new BrokerHome(folder, settings);
    home.installExtension();
    AdminApi admin = AdminApi.at(settings.serverUrl(), folder);
    server.await(admin::isUp, HOST_START_TIMEOUT);
    home.configureExtension(admin);
    home.registerTlsKey(admin);
    home.registerAddress(admin);

    System.err.println(
        "starting HiveMQ with " + tee.description() + ", which gives no hardware protection");
    Child broker = launch("the broker", home.command(), "broker");
    broker.await(
        () -> isReady(broker.readLog()) && (tee != Tee.QEMU || completesHandshake(settings)),
        tee == Tee.QEMU ? GUEST_START_TIMEOUT : HOST_START_TIMEOUT);
    Optional<String> relayKey = find(RELAY_KEY, broker.readLog());
    if (relayKey.isPresent()) {
      FirstEnrolment.enrolOrWarn(admin, folder, new Relay(relayKey.get(), tee.kind));
    }
    describe(settings, server, broker, relayKey);
    return new Running(server, broker);
  }

  /** The servers of a stack that has started. */
  public record Running(Child server, Child broker) {

    /** Completes when the authorization server ends. Holders of tokens carry on without it. */
    public CompletableFuture<Process> serverExit() {
      return server.process().onExit();
    }

    /** Waits for the broker to end, and returns an account of that. */
    public CommandException awaitBrokerExit() throws InterruptedException, IOException {
      return broker.failure("ended with status " + broker.process().waitFor());
    }
  }

  public boolean isClosed() {
    return closed;
  }

  @Override
  public synchronized void close() {
    closed = true;
    while (!children.isEmpty()) {
      children.pop().stop();
    }
    try {
      if (lock != null) {
        lock.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized void lockFolder() throws IOException, CommandException {
    PrivateFiles.createFolder(folder.root());
    lock = FileChannel.open(folder.lock(), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (lock.tryLock() == null) {
      throw new CommandException("a stack is already running in " + folder.root());
    }
  }

  private StackSettings create(Tee tee) throws IOException, CommandException {
    if (Files.exists(folder.installation())) {
      throw new CommandException(
          folder.root() + " was written by `propolis init`, and a stack would replace its keys");
    }
    if (Files.exists(folder.server().resolve("data"))) {
      throw new CommandException(
          folder.settings() + " is missing, and starting afresh would replace the stack's keys");
    }
    StackSettings settings = StackSettings.choose(tee);
    try {
      PrivateCa ca = new PrivateCa("Propolis development CA");
      PrivateFiles.write(folder.caFile(), PrivateCa.pem(ca.certificate()));
      PrivateCa deviceCa = new PrivateCa("Propolis development device CA");
      X509Certificate deviceRoot = deviceCa.certificate();
      PrivateFiles.write(folder.deviceCaFile(), PrivateCa.pem(deviceRoot));
      PrivateFiles.write(folder.deviceCaKeyFile(), PrivateCa.pem(deviceCa.privateKey()));
      ServerHome.create(folder, ca);
      new BrokerHome(folder, settings).create(ca, deviceRoot);
    } catch (GeneralSecurityException e) {
      throw new CommandException("cannot make the stack's certificates: " + Causes.describe(e));
    }
    settings.write(folder.settings());
    return settings;
  }

  private synchronized Child launch(String name, ProcessBuilder command, String log)
      throws IOException, CommandException {
    if (closed) {
      throw new CommandException("stopped while starting");
    }
    Child child = Child.start(name, command, folder.log(log));
    children.push(child);
    return child;
  }

  private static boolean isReady(String brokerLog) throws CommandException {
    Optional<String> failure = find(EXTENSION_FAILED, brokerLog);
    if (failure.isPresent()) {
      throw new CommandException(failure.get());
    }
    return brokerLog.contains(BROKER_READY) && brokerLog.contains(EXTENSION_READY);
  }

  /**
   * The guest's first handshake loads and compiles all of TLS, which on a busy machine takes longer
   * than a client waits.
   */
  private boolean completesHandshake(StackSettings settings) throws IOException {
    SSLSocketFactory tls =
        PemTrust.context(PemTrust.trustManagers(folder.caFile())).getSocketFactory();
    try (SSLSocket socket = (SSLSocket) tls.createSocket(StackFolder.HOST, settings.brokerPort())) {
      socket.setSoTimeout((int) HOST_START_TIMEOUT.toMillis());
      socket.startHandshake();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  /** Returns the first group of the pattern's first match. */
  private static Optional<String> find(Pattern pattern, String log) {
    return pattern.matcher(log).results().findFirst().map(match -> match.group(1));
  }

  private void describe(
      StackSettings settings, Child server, Child broker, Optional<String> relayKey)
      throws IOException {
    Map<String, Object> description = new LinkedHashMap<>();
    description.put("as_url", settings.serverUrl());
    description.put("as_pid", server.process().pid());
    description.put("audience", StackFolder.AUDIENCE);
    description.put("broker_host", StackFolder.HOST);
    description.put("broker_port", settings.brokerPort());
    description.put("broker_pid", broker.process().pid());
    description.put("ca_file", folder.caFile().toString());
    if (settings.hasStockListener()) {
      description.put("stock_port", settings.stockPort());
    }
    description.put("device_ca_file", folder.deviceCaFile().toString());
    description.put("device_ca_key_file", folder.deviceCaKeyFile().toString());
    relayKey.ifPresent(key -> description.put("relay_key", key));
    description.put("tee", settings.tee().toString());
    Json.save(folder.description(), description);
  }
}
