package dev.propolis.it.client;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.ClientEvent.Kind;
import dev.propolis.client.ProofKey;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.PropolisException;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import dev.propolis.tls.Exporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Outages, clocks and secrets, seen over several token lifetimes. */
@ExtendWith(ShortTokenStack.class)
class ClientWithShortTokens {
  private static final Path FAKETIME = Path.of("/usr/bin/faketime");

  private static TestStack stack;
  private final Collector<ClientEvent> events = new Collector<>();

  @BeforeAll
  static void use(TestStack shared) {
    stack = shared;
  }

  @AfterEach
  void registerTheBrokersOwnKeyAgain() throws Exception {
    stack.api(
        "PUT",
        "/brokers/" + stack.get("audience") + "/tls-key",
        "certificate",
        Files.readString(stack.dir.resolve("broker/conf/broker.pem")));
  }

  /** The broker here also demands a cnonce, which each token must therefore have. */
  @Test
  void revocationExpiryAndAStoppedBrokerAreToldApartAndOnlyTheLastMendsItself(@TempDir Path home)
      throws Exception {
    Principal revoked = stack.add("revoked");
    Principal user = stack.add("user", "outage");
    Collector<ClientEvent> revocation = new Collector<>();
    Collector<ClientEvent> expiry = new Collector<>();
    try (BrokerCopy broker =
            new BrokerCopy(stack, home)
                .configure("</broker>", "<cnonce-lifetime>60</cnonce-lifetime></broker>")
                .start();
        Forwarder server = new Forwarder(stack.get("as_url"));
        PropolisClient first = Principal.connect(at(broker, revoked).onEvent(revocation));
        PropolisClient second =
            Principal.connect(at(broker, user).authorizationServer(server.url()).onEvent(expiry));
        Forwarder door = new Forwarder(broker.port);
        PropolisClient third =
            Principal.connect(
                user.builder().broker(stack.get("broker_host"), door.port()).onEvent(events))) {
      Collector.subscribe(second, "outage");
      Collector<ReceivedMessage> messages = Collector.subscribe(third, "outage");
      server.cut();

      revoked.revoke();
      assertCause(
          Clients.nextCause(revocation, Kind.CONNECTION_LOST),
          PropolisException.Kind.REVOKED,
          "client_revoked");
      assertCause(
          Clients.nextCause(revocation, Kind.STOPPED),
          PropolisException.Kind.TOKEN_REFUSED,
          "client_revoked");
      assertThat(Clients.failureOf(() -> first.publish("outage", new byte[0])))
          .hasMessageContaining("invalid_client");

      // A delivery ends a connection as soon as its token has expired.
      await()
          .atMost(Program.PATIENCE)
          .until(
              () -> {
                third.publish("outage", utf8("before"));
                return expiry.rest().stream()
                    .anyMatch(event -> event.kind() == Kind.CONNECTION_LOST);
              });
      assertCause(
          Clients.nextCause(expiry, Kind.CONNECTION_LOST),
          PropolisException.Kind.TOKEN_EXPIRED,
          "token_expired");
      assertThat(events.rest()).as("renewals with a cnonce").isEmpty();

      // The broker's start can then fall within the outage.
      door.shutFor(ShortTokenStack.LIFETIME.multipliedBy(2));
      broker.kill();
      PropolisException stopped = Clients.nextCause(events, Kind.CONNECTION_LOST);
      assertThat(stopped.kind()).isEqualTo(PropolisException.Kind.CONNECTION);
      assertThat(stopped.reason()).isEmpty();
      broker.start();
      Clients.next(events, Kind.RECONNECTED);
      third.publish("outage", utf8("after"));
      assertThat(messages.next(message -> !text(message).equals("before")).payload())
          .isEqualTo(utf8("after"));
    }
  }

  @Test
  void deviceWhoseClockSays1970ConnectsAndRenewsOnceItIsToldToTakeTheServersTime()
      throws Exception {
    assumeTrue(Files.isExecutable(FAKETIME), "faketime is not installed");
    Principal user = stack.add("clockless", "sealed/clockless");
    try (Program refused = in1970("sub", "--config", user.config(), "-t", "sealed/clockless")) {
      refused.finish(Program.PATIENCE).failedWith("not yet valid at 1970-01-0", "tls.time=as");
    }
    Clients.with(user, "tls.time=as");
    try (Program device =
        in1970(
            "sub",
            "--config",
            user.config(),
            "-t",
            "sealed/clockless",
            "-C",
            1,
            "-W",
            Program.PATIENCE.toSeconds())) {
      device.awaitOutput("subscribed to");
      letPass(ShortTokenStack.LIFETIME);
      try (PropolisClient publisher = user.connect()) {
        publisher.publish("sealed/clockless", utf8("renewed"));
      }
      assertThat(device.finish(Program.PATIENCE))
          .isEqualTo(new Program.Result(0, "renewed\n", "subscribed to sealed/clockless\n"));
    }
  }

  @Test
  void mqtt311ClientReconnectsByItselfBeforeItsTokenExpires() throws Exception {
    Exporter connection = Exporter.of("EXPORTER-test", new byte[0], 32);
    try (PropolisClient client =
        Principal.connect(
            stack.add("old", "old").builder().mqtt311(true).export(connection).onEvent(events))) {
      Collector<ReceivedMessage> messages = Collector.subscribe(client, "old");
      byte[] first = client.export(connection);
      await()
          .atMost(Program.PATIENCE)
          .ignoreException(PropolisException.class)
          .until(() -> !Arrays.equals(client.export(connection), first));
      client.publish("old", utf8("renewed"));
      assertThat(text(messages.next())).isEqualTo("renewed");
      assertThat(events.rest()).isEmpty();
    }
  }

  @Test
  void secretIsReplacedAtHalfItsLifeAndAnotherClientOfTheFileTakesItUp() throws Exception {
    Principal user = stack.add("expiring");
    String issued = user.secret();
    try (PropolisClient one = Principal.connect(user.builder().onEvent(events));
        PropolisClient other = Principal.connect(user.builder().onEvent(events))) {
      String second = user.secret();
      assertThat(second)
          .as("a secret of unknown lifetime is replaced at once")
          .isNotEqualTo(issued);
      one.renew();
      assertThat(user.secret()).isEqualTo(second);

      // Ten hours are less than half of this.
      Files.writeString(
          user.config(),
          Files.readString(user.config()).replaceAll("lifetime=\\d+", "lifetime=80000"));
      one.renew();
      assertThat(user.secret()).isNotEqualTo(second);
      one.renew();
      other.renew();
      assertThat(events.rest()).isEmpty();
    }
  }

  @Test
  void tokenThatNamesAnotherKeyIsNotShownToTheBrokerEvenOnAnOpenConnection() throws Exception {
    try (PropolisClient client =
        Principal.connect(
            stack.add("pinning", "pinning").builder().proofKey(ProofKey.ED25519).onEvent(events))) {
      client.publish("pinning", utf8("under the right key"));
      stack.api(
          "PUT",
          "/brokers/" + stack.get("audience") + "/tls-key",
          "certificate",
          Files.readString(stack.dir.resolve("as/tls.pem")));
      assertThat(Clients.nextCause(events, Kind.CONNECTION_LOST)).hasMessageContaining("pinned");
    }
  }

  private static PropolisClientBuilder at(BrokerCopy broker, Principal principal) {
    return principal.builder().broker(stack.get("broker_host"), broker.port);
  }

  private static void assertCause(
      PropolisException cause, PropolisException.Kind kind, String reason) {
    assertThat(cause.kind()).as("%s", cause).isEqualTo(kind);
    assertThat(cause.reasonCode()).hasValue(Packets.NOT_AUTHORIZED);
    assertThat(cause.reason()).contains(reason);
  }

  private static void letPass(Duration time) {
    Instant end = Instant.now().plus(time);
    await().atMost(Program.PATIENCE).until(() -> Instant.now().isAfter(end));
  }

  /** Runs the command without the launcher, which would judge the build by faked file times. */
  private static Program in1970(Object... arguments) throws IOException {
    Stream<Object> faketime =
        Stream.of(FAKETIME, "-m", "--exclude-monotonic", "-f", "@1970-01-02 00:00:00");
    Stream<Object> java =
        Stream.of(
            Program.jdkTool("java"),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            Program.ROOT.resolve("cli/target/dist/lib") + "/*",
            "dev.propolis.cli.Main");
    ProcessBuilder builder =
        new ProcessBuilder(
            Stream.of(faketime, java, Stream.of(arguments))
                .flatMap(part -> part)
                .map(Object::toString)
                .toList());
    // Without this, libfaketime makes the JVM's timed waits return at once.
    builder.environment().put("FAKETIME_FORCE_MONOTONIC_FIX", "0");
    return new Program(builder);
  }
}
