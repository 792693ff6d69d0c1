package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import dev.propolis.protocol.internal.ace.TokenException;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RootReplacementTest {
  // The two public keys of RFC 7748 section 6.1.
  private static final String OLD_RELAY = "hSDwCYkwp1R0i33ctD73Wg2_Og0mOBr066SpjqqbTmo";
  private static final String NEW_RELAY = "3p7bfXt9wbTTW2HC7OQ1Nz-DQ8hbeGdNrfx-FG-IK08";

  private static Installation installation;
  @AutoClose private static TestServer server;
  private static Api api;
  private static RegisteredBroker broker;
  private static Login client;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    installation = new Installation(folder);
    server = new TestServer(installation, new TestClock());
    api = server.api;
    broker = api.addBroker("edge");
    client = api.addClient("monitor");
    api.protect("ward/#", "sealed").expect(200);
  }

  @BeforeEach
  void enrolTheOldRelay() {
    enrol(OLD_RELAY, true);
  }

  @Test
  void keepsNoOldKeyEvenAfterARestart() throws Exception {
    Answer old = api.tokenAndGrant(client);
    api.admin("POST", "/keys/rotate").expect(200);
    List<String> oldKeys = storedKeys();

    Answer answer = replace(api.root()).expect(200);

    Answer fresh = api.tokenAndGrant(client);
    assertThat(fresh.text("propolis_root_key")).isEqualTo(answer.text("root_key"));
    assertThat(certificate(api.time(broker.login(), new byte[32]).expect(200).response().body()))
        .isEqualTo(certificate(fresh.bytes("propolis_grant")));
    server.close();
    server = new TestServer(installation, server.clock);
    api = server.api;
    assertThat(storedKeys()).hasSize(4).doesNotContainAnyElementsOf(oldKeys);
    assertThat(api.verifyGrant(fresh).policy()).isEqualTo(grantUnderItsOwnRoot(old).policy());
    assertThat(api.verifyToken(fresh, broker, server.clock).subject()).isEqualTo("monitor");
    assertThatThrownBy(() -> api.verifyGrant(old)).isInstanceOf(NotAuthenticException.class);
    assertThatThrownBy(() -> api.verifyToken(old, broker, server.clock))
        .isInstanceOf(TokenException.class);
  }

  @Test
  void dropsTheRelayUntilANewOneIsEnrolled() throws Exception {
    assertThat(replace(api.root()).expect(200).json().required("brokers").toString())
        .isEqualTo("[\"edge\"]");

    assertThat(api.verifyGrant(api.tokenAndGrant(client)).relay()).isNull();
    enrol(NEW_RELAY, false);
    assertThat(api.verifyGrant(api.tokenAndGrant(client)).relay().publicKey().toByteArray())
        .isEqualTo(Base64Url.decode(NEW_RELAY, "key"));
  }

  @Test
  void endsOlderTokensThroughTheFeedAndKeepsTheRules() throws Exception {
    Login other = api.addClient("station");
    api.revoke(api.known(api.addClient("stolen"))).expect(200);
    String opaque = api.accessToken(client, "edge", "opaque");
    long before = api.verifyToken(api.token(other), broker, server.clock).revision();
    Follower follower = new Follower(api, broker).catchUp();
    List<String> rules = follower.rulesOf("monitor");

    replace(api.root()).expect(200);

    follower.catchUp();
    long after = api.verifyToken(api.token(other), broker, server.clock).revision();
    for (String name : List.of("monitor", "station")) {
      assertThat(follower.clients.get(name).tokensFrom()).isBetween(before + 1, after);
    }
    assertThat(follower.clients.get("stolen").revoked()).isTrue();
    assertThat(follower.rulesOf("monitor")).isNotEmpty().isEqualTo(rules);
    assertThat(api.isActive(broker, opaque)).isFalse();
  }

  @Test
  void aRequestThatDoesNotNameThePresentRootChangesNothing() throws Exception {
    VerifyingKey first = api.root();
    replace(first).expect(200);
    enrol(NEW_RELAY, false);
    Answer issued = api.tokenAndGrant(client);

    replace(first).expect(409);
    api.admin("POST", "/keys/replace-root").expect(400);
    api.admin("POST", "/keys/replace-root", Map.of()).expect(400);

    assertThat(api.isActive(broker, issued.text("access_token"))).isTrue();
    assertThat(api.verifyGrant(api.tokenAndGrant(client)).relay())
        .isNotNull()
        .isEqualTo(api.verifyGrant(issued).relay());
  }

  @Test
  void aRacingGrantNeverNamesTheOldRelayUnderTheNewRoot() throws Exception {
    for (int round = 0; round < 20; round++) {
      enrol(OLD_RELAY, true);
      VerifyingKey old = api.root();
      CompletableFuture<Answer> replaced = new CompletableFuture<>();
      // The token request reads the clock before it commits, so the replacement is close behind.
      server.clock.afterNextReading(() -> replaced.completeAsync(() -> replace(old)));

      Answer answer = api.tokenAndGrant(client).expect(200);

      replaced.join().expect(200);
      assertThat(grantUnderItsOwnRoot(answer).relay() != null)
          .isEqualTo(VerifyingKey.of(answer.bytes("propolis_root_key")).equals(old));
    }
  }

  private static Answer replace(VerifyingKey old) {
    return api.admin(
        "POST", "/keys/replace-root", Map.of("old_root_key", Base64Url.encode(old.toByteArray())));
  }

  private static void enrol(String key, boolean replace) {
    api.admin(
            "PUT",
            "/brokers/edge/tee",
            Map.of("public_key", key, "back_end", "simulator", "replace", replace))
        .expect(200);
  }

  private static Grant grantUnderItsOwnRoot(Answer answer) throws Exception {
    return SignedGrant.parse(answer.bytes("propolis_grant"))
        .verify(VerifyingKey.of(answer.bytes("propolis_root_key")))
        .get();
  }

  private static byte[] certificate(byte[] signed) {
    return Arrays.copyOfRange(signed, 8, 108);
  }

  private static List<String> storedKeys() {
    return server
        .database()
        .sql("SELECT public_key FROM signing_key WHERE purpose <> 'IDENTITY'")
        .query((row, index) -> HexFormat.of().formatHex(row.getBytes(1)))
        .list();
  }
}
