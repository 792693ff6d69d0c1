package dev.propolis.it.ace;

import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.AUTH;
import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.DISCONNECT;
import static dev.propolis.it.support.Packets.NOT_AUTHORIZED;
import static dev.propolis.it.support.Packets.PUBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jwt.SignedJWT;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.io.IOException;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A broker whose authorization server is down, with tokens of any times from a key that it trusts.
 */
@ExtendWith(SharedStack.class)
class TokenTimesIT {
  private static final byte[] NONE = new byte[0];
  private static final int FLEET = 2000;

  @TempDir static Path home;
  private static TestStack stack;
  private static BrokerCopy broker;

  @BeforeAll
  static void start(TestStack shared) throws Exception {
    stack = shared;
    stack.api("PUT", "/retention", "filter", "times/#", "outlives_token", false);
    stack.api("PUT", "/retention", "filter", "times/kept/#", "outlives_token", true);
    stack.awaitFeed();
    stack.awaitFeed();
    broker = new BrokerCopy(stack, home).trustMint();
    broker.start();
    // The first login is the slowest, and must not use up a short token.
    lasting("first").disconnect();
  }

  @AfterAll
  static void stop() throws IOException {
    broker.close();
  }

  private static Principal.Token token(String name, long fromSeconds, long untilSeconds)
      throws Exception {
    Instant now = Instant.now();
    return broker.mint(
        stack.get("audience"),
        name,
        "times/#",
        now.plusSeconds(fromSeconds),
        now.plusSeconds(untilSeconds));
  }

  private static RawClient lasting(String name) throws Exception {
    return broker.raw().admitted(name, token(name, 0, 3600));
  }

  private static Instant expiryOf(Principal.Token token) throws ParseException {
    return SignedJWT.parse(token.jwt()).getJWTClaimsSet().getExpirationTime().toInstant();
  }

  @Test
  void eachBadTokenAndAReplayedProofHasItsOwnReasonInTheAuditLog() throws Exception {
    Principal.Token good = token("mallory", 0, 3600);
    String claims = good.jwt().split("\\.", -1)[1];
    String confused =
        Base64Url.encode(
                utf8(
                    "{\"alg\":\"HS256\",\"kid\":\""
                        + Jwks.toJwk(broker.mintKey()).getKeyID()
                        + "\"}"))
            + "."
            + claims;
    byte[] mac = Secret.of(broker.mintKey().toByteArray()).hmacSha256(utf8(confused));
    for (String jwt :
        List.of(
            token("mallory", -100, -1).jwt(),
            token("mallory", 600, 3600).jwt(),
            broker
                .mint(
                    "another-broker",
                    "mallory",
                    "#",
                    Instant.now(),
                    Instant.now().plusSeconds(3600))
                .jwt(),
            Base64Url.encode(utf8("{\"alg\":\"none\"}")) + "." + claims + ".",
            confused + "." + Base64Url.encode(mac))) {
      try (RawClient raw = broker.raw()) {
        raw.connect("mallory", new Principal.Token(jwt, good.prover()), NONE, null)
            .is(CONNACK, NOT_AUTHORIZED);
      }
    }

    byte[] connect =
        Packets.connect(
            "mallory",
            Packets.authentication("ace", AuthenticationData.askingForChallenge(good.jwt())),
            null);
    try (RawClient first = broker.raw();
        RawClient second = broker.raw()) {
      byte[] overheard = RawClient.answerTo(first.exchange(connect), good);
      first.exchange(overheard).is(CONNACK, 0);
      second.exchange(connect).is(AUTH, 0x18);
      second.exchange(overheard).is(CONNACK, NOT_AUTHORIZED);
    }

    assertThat(broker.audit("mallory"))
        .containsExactly(
            "connect_refused token_expired",
            "connect_refused token_not_yet_valid",
            "connect_refused token_wrong_audience",
            "connect_refused token_unsigned",
            "connect_refused token_wrong_algorithm",
            "authenticated challenge",
            "connect_refused bad_proof");
    assertThat(broker.process().output()).doesNotContain(claims);
  }

  @Test
  void issuerThatRunsAheadIsToleratedUntilTheLogNamesTheSkew() throws Exception {
    try (RawClient raw = broker.raw().admitted("ahead", token("ahead", 20, 3600))) {
      raw.reauthenticate(token("ahead", 20, 3600)).is(AUTH, 0);
      raw.reauthenticate(token("ahead", 900, 3600))
          .refuses(DISCONNECT, RefusalReason.TOKEN_NOT_YET_VALID);
    }
    assertThat(broker.process().output())
        .containsPattern("\"ahead\".*not valid for another [78]\\d\\d s; check the clocks");
  }

  @Test
  void silentSubscriberGetsNothingThatWasSentAfterItsExpiry() throws Exception {
    try (RawClient publisher = lasting("ticker")) {
      Principal.Token token = token("silent", 0, 10);
      try (RawClient silent = broker.raw().admitted("silent", token).subscribed("times/tick")) {
        while (Instant.now().isBefore(expiryOf(token).plusMillis(300))) {
          publisher.send(
              Packets.publish(0, "times/tick", NONE, utf8("@" + System.currentTimeMillis())));
          Thread.sleep(100);
        }
        List<Long> sent = new ArrayList<>();
        Packets.Packet packet = silent.read();
        for (; packet.type() == Packets.PUBLISH; packet = silent.read()) {
          sent.add(Long.parseLong(packet.body().substring(packet.body().lastIndexOf('@') + 1)));
        }

        packet.refuses(DISCONNECT, RefusalReason.TOKEN_EXPIRED);
        assertThat(Collections.max(sent)).isLessThan(expiryOf(token).toEpochMilli());
      }
    }
  }

  @Test
  void lapsedPublisherFailsVisiblyIsClosedAndItsWillIsPublishedOnceButNotKept() throws Exception {
    try (RawClient watcher = lasting("watcher").subscribed("times/lapsed/#");
        RawClient bridge = lasting("bridge");
        RawClient device = broker.raw()) {
      bridge.exchange(Packets.subscribe(8 | 1, "times/lapsed/will"));
      device
          .connect(
              "lapsed",
              token("lapsed", 0, 10),
              NONE,
              new Packets.Will("times/lapsed/will", utf8("offline"), NONE).retained())
          .is(CONNACK, 0);
      Packets.Packet answer = device.publish("times/lapsed/reading", utf8(0));
      for (int number = 0;
          answer.reasonCode() == 0;
          answer = device.publish("times/lapsed/reading", utf8(++number))) {
        assertThat(watcher.receive()).isEqualTo(String.valueOf(number));
        Thread.sleep(100);
      }

      answer.refuses(PUBACK, RefusalReason.TOKEN_EXPIRED);
      device.read().refuses(DISCONNECT, RefusalReason.TOKEN_EXPIRED);
      assertThat(List.of(watcher.receive(), bridge.receive())).containsOnly("offline");
      assertThat(broker.audit("lapsed")).endsWith("disconnected token_expired");
      try (RawClient later = lasting("later").subscribed("times/lapsed/#")) {
        bridge.publishes("times/lapsed/end", "sentinel", false);
        assertThat(List.of(watcher.receive(), later.receive())).containsOnly("sentinel");
      }
    }
  }

  @Test
  void retainedMessageEndsWithItsTokenUnlessThePolicyKeepsItAndAQueuedCopyStays() throws Exception {
    Principal.Token away = token("away", 0, 3600);
    RawClient bridge = broker.raw().resuming().admitted("away", away);
    bridge.exchange(Packets.subscribe(8 | 1, "times/state"));
    bridge.disconnect();
    try (RawClient before = lasting("before");
        RawClient after = lasting("after")) {
      Principal.Token token = token("author", 0, 10);
      RawClient author = broker.raw().admitted("author", token);
      author.publishes("times/state", "ends", true);
      author.publishes("times/kept/state", "kept", true);
      author.disconnect();
      assertThat(before.subscribed("times/state").receive()).isEqualTo("ends");

      await().atMost(Program.PATIENCE).until(() -> Instant.now().isAfter(expiryOf(token)));
      after.subscribed("times/state");
      broker.process().awaitOutput("\"topic\":\"times/state\",\"reason\":\"retained_expired\"");
      assertThat(after.subscribed("times/kept/state").receive()).isEqualTo("kept");
    }
    try (RawClient back = broker.raw().resuming().admitted("away", away)) {
      assertThat(back.receive()).isEqualTo("ends");
    }
  }

  @Test
  void expiredTokenAnswersNoChallengeSubscribesToNothingAndGetsNoPong() throws Exception {
    Principal.Token token = token("late", 0, 10);
    try (RawClient connected = broker.raw().admitted("late", token);
        RawClient slow = broker.raw()) {
      Packets.Packet challenge =
          slow.exchange(
              Packets.connect(
                  "late:slow",
                  Packets.authentication("ace", AuthenticationData.askingForChallenge(token.jwt())),
                  null));
      await().atMost(Program.PATIENCE).until(() -> Instant.now().isAfter(expiryOf(token)));

      slow.answer(challenge, token).refuses(CONNACK, RefusalReason.TOKEN_EXPIRED);
      connected
          .exchange(Packets.subscribe("times/late"))
          .refuses(Packets.SUBACK, RefusalReason.TOKEN_EXPIRED);
      connected.ping().refuses(DISCONNECT, RefusalReason.TOKEN_EXPIRED);
    }
  }

  private static Principal.Token tokenFor(String name, String topic, Secret key) throws Exception {
    Instant now = Instant.now();
    return broker.mint(stack.get("audience"), name, topic, now, now.plusSeconds(3600), key);
  }

  @ParameterizedTest
  @CsvSource({"mover, true, true", "mover, false, false", "other, true, false"})
  void uploadMovesAConnectionOnlyToATokenForItsOwnPrincipalAndKey(
      String name, boolean sameKey, boolean moves) throws Exception {
    Secret key = Secret.generate();
    try (RawClient raw = broker.raw().admitted("mover", tokenFor("mover", "times/old", key))) {
      raw.publishes(
          "authz-info",
          tokenFor(name, "times/new", sameKey ? key : Secret.generate()).jwt(),
          false);

      raw.publishes(moves ? "times/new" : "times/old", "", false);
      raw.publish(moves ? "times/old" : "times/new", NONE)
          .refuses(PUBACK, RefusalReason.OUT_OF_SCOPE);
    }
  }

  @Test
  void retainedMessageEndsSoonerIfItsOwnExpiryDoes() throws Exception {
    byte[] oneSecond = {0x02, 0, 0, 0, 1};
    try (RawClient author = lasting("brief");
        RawClient reader = lasting("brief-reader")) {
      author.exchange(Packets.publish(3, "times/brief/1", oneSecond, utf8("ends")));
      Instant ended = Instant.now().plusSeconds(2);
      author.publishes("times/brief/2", "stays", true);
      await().atMost(Program.PATIENCE).until(() -> Instant.now().isAfter(ended));

      assertThat(reader.subscribed("times/brief/+").receive()).isEqualTo("stays");
      reader.ping().is(Packets.PINGRESP, 0);
    }
  }

  @Test
  void wholeFleetGetsInAtOnceAfterARestartWithTheServerDown() throws Exception {
    Queue<RawClient> connected = new ConcurrentLinkedQueue<>();
    ExecutorService devices = Executors.newFixedThreadPool(200);
    try {
      List<Callable<Boolean>> logins =
          IntStream.range(0, FLEET)
              .<Callable<Boolean>>mapToObj(i -> () -> connected.add(lasting("storm-" + i)))
              .toList();
      for (Future<Boolean> login : devices.invokeAll(logins)) {
        login.get();
      }

      assertThat(connected).hasSize(FLEET);
      connected.element().publishes("times/fleet", "up", false);
    } finally {
      devices.shutdown();
      for (RawClient raw : connected) {
        raw.close();
      }
    }
  }
}
