package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerTest {
  // The two public keys of RFC 7748 section 6.1.
  private static final String RELAY_KEY = "hSDwCYkwp1R0i33ctD73Wg2_Og0mOBr066SpjqqbTmo";
  private static final String OTHER_RELAY_KEY = "3p7bfXt9wbTTW2HC7OQ1Nz-DQ8hbeGdNrfx-FG-IK08";

  @AutoClose private static TestServer server;
  private static Api api;
  private static RegisteredBroker north;
  private static RegisteredBroker south;
  private static Login client;
  private static Login veteran;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new TestServer(folder);
    api = server.api;
    north = api.addBroker("north");
    veteran = api.addClient("veteran");
    south = api.addBroker("south");
    client = api.addClient("monitor");
  }

  @Test
  void eachBrokerHasItsOwnSecretAndTokenKey() {
    assertThat(Base64.getUrlDecoder().decode(north.login().secret())).hasSize(32);
    assertThat(north.tokenKey().reveal()).hasSize(32).isNotEqualTo(south.tokenKey().reveal());
    api.time(new Login("south", north.login().secret()), new byte[32])
        .expectError(401, "invalid_client");
  }

  @Test
  void anAudienceIsRegisteredOnce() {
    api.admin("POST", "/brokers", "{'audience':'north'}").expectError(409, "conflict");

    api.time(north.login(), new byte[32]).expect(200);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"{}", "{'audience':'a:b'}", "{'audience':1}", "{'audience':'a','secret':'mine'}"})
  void refusesABadRegistration(String body) {
    api.admin("POST", "/brokers", body).expectError(400, "invalid_request");
  }

  @Test
  void withSeveralBrokersATokenIsForTheOneThatItNames() throws Exception {
    api.token(client).expectError(400, "invalid_request");

    Answer answer = api.token(client, Map.of("audience", "south"));

    assertThat(api.verifyToken(answer, south, server.clock).subject()).isEqualTo("monitor");
    assertThatThrownBy(() -> api.verifyToken(answer, north, server.clock))
        .hasMessageContaining("another audience");
  }

  @Test
  void aClientFromBeforeTheSecondBrokerKeepsTheFirst() throws Exception {
    api.token(veteran, Map.of("audience", "south")).expect(200);

    assertThat(api.verifyToken(api.token(veteran), north, server.clock).audience())
        .isEqualTo("north");
    api.send("POST", "/source/queries", veteran.header(), Api.JSON, "{}".getBytes(UTF_8))
        .expect(200);
  }

  @Test
  void aChangeOfCaLeavesTheRestOfEachAddress() throws Exception {
    String old = SelfSigned.ec().certificatePem();
    String both = old + SelfSigned.ec().certificatePem();
    api.admin(
            "PUT",
            "/brokers/north/address",
            Map.of("host", "north.example", "port", 8883, "broker_ca", old, "server_ca", old))
        .expect(200);
    api.admin("PUT", "/server-ca", Map.of("certificates", both + SelfSigned.ec().privateKeyPem()))
        .expectError(400, "invalid_request");
    api.admin("PUT", "/brokers/west/ca", Map.of("certificates", both))
        .expectError(404, "not_found");

    String stored =
        api.admin("PUT", "/server-ca", Map.of("certificates", both))
            .expect(200)
            .text("certificates");
    assertThat(storedAddress())
        .containsEntry("server_ca", stored)
        .doesNotContainEntry("broker_ca", stored);
    api.admin("PUT", "/brokers/north/ca", Map.of("certificates", both)).expect(200);
    assertThat(storedAddress())
        .containsEntry("broker_ca", stored)
        .containsEntry("host", "north.example");
  }

  private Map<String, String> storedAddress() {
    return server
        .database()
        .sql("SELECT * FROM broker_address WHERE audience = 'north'")
        .query(
            (row, index) ->
                Map.of(
                    "host",
                    row.getString("host"),
                    "server_ca",
                    row.getString("server_ca"),
                    "broker_ca",
                    row.getString("broker_ca")))
        .single();
  }

  @Test
  void refusesAnAddressThatWouldSpoilAClientsFile() throws Exception {
    SelfSigned ca = SelfSigned.ec();
    Map<String, Object> good =
        Map.of(
            "host",
            "north.example",
            "port",
            8883,
            "broker_ca",
            ca.certificatePem(),
            "server_ca",
            ca.certificatePem());
    for (Map.Entry<String, ?> fault :
        List.of(
            Map.entry("host", "a\nas.url=b"),
            Map.entry("port", 0),
            Map.entry("broker_ca", "text"),
            Map.entry("broker_ca", ca.certificatePem().repeat(70)),
            Map.entry("server_ca", ca.certificatePem() + ca.privateKeyPem()))) {
      Map<String, Object> bad = new HashMap<>(good);
      bad.put(fault.getKey(), fault.getValue());
      api.admin("PUT", "/brokers/north/address", bad).expectError(400, "invalid_request");
    }
    api.admin("PUT", "/brokers/west/address", good).expectError(404, "not_found");
    api.admin("PUT", "/brokers/north/address", good).expect(200);
  }

  @Test
  void anEnrolmentChangesOnlyOnRequestAndReachesOnlyItsOwnGrants() throws Exception {
    api.admin("GET", "/brokers/north").expectJson("{'audience':'north','tee':null}");

    enrol("north", RELAY_KEY, "simulator").expect(200);
    enrol("north", RELAY_KEY, "simulator").expect(200);
    enrol("north", OTHER_RELAY_KEY, "simulator").expectError(409, "conflict");
    enrol("north", RELAY_KEY, "optee").expectError(409, "conflict");
    api.admin("GET", "/brokers/north")
        .expectJson(
            "{'audience':'north','tee':{'public_key':'" + RELAY_KEY + "','back_end':'simulator'}}");

    api.admin(
            "PUT",
            "/brokers/north/tee",
            Map.of("public_key", OTHER_RELAY_KEY, "back_end", "optee-development", "replace", true))
        .expect(200);
    assertThat(grantFor("north").relay())
        .isEqualTo(
            new EnrolledRelay(
                TeeKind.OPTEE_DEVELOPMENT, Bytes.copyOf(Base64Url.decode(OTHER_RELAY_KEY, "key"))));
    assertThat(grantFor("south").relay()).isNull();
  }

  @Test
  void refusesABadEnrolment() {
    byte[] pointOfOrderFour = new byte[32];
    pointOfOrderFour[0] = 1;
    for (String key :
        List.of(
            "AAAA",
            "?",
            RELAY_KEY + "AAAA",
            Base64Url.encode(new byte[32]),
            Base64Url.encode(pointOfOrderFour))) {
      enrol("south", key, "optee").expectError(400, "invalid_request");
    }
    enrol("south", RELAY_KEY, "sgx").expectError(400, "invalid_request");
    for (String member : List.of("replace", "force")) {
      api.admin(
              "PUT",
              "/brokers/south/tee",
              Map.of("public_key", RELAY_KEY, "back_end", "optee", member, "true"))
          .expectError(400, "invalid_request");
    }
  }

  @Test
  void anUnknownBrokerIsNotFound() {
    api.admin("GET", "/brokers/west").expectError(404, "not_found");
    enrol("west", RELAY_KEY, "optee").expectError(404, "not_found");
  }

  private static boolean isSignedBy(VerifyingKey key, byte[] object) {
    int end = object.length - 64;
    byte[] message =
        ByteBuffer.allocate(36)
            .put(object, 0, 4)
            .put(Sha256.of(Arrays.copyOf(object, end)))
            .array();
    return key.verifies(message, Arrays.copyOfRange(object, end, object.length));
  }

  @Test
  void theTimeIsSignedForTheNonceUnderTheRoot() throws Exception {
    byte[] nonce = Entropy.bytes(32);

    Answer answer = api.time(north.login(), nonce).expect(200);

    // Only C code reads a time answer, so this follows the offsets of docs/reference/formats.md.
    byte[] signed = answer.response().body();
    assertThat(answer.header("Content-Type")).isEqualTo(Api.OCTETS);
    assertThat(signed).hasSize(216).startsWith('P', 'R', 'T', 1);
    assertThat(isSignedBy(api.root(), Arrays.copyOfRange(signed, 4, 112))).isTrue();
    assertThat(isSignedBy(VerifyingKey.of(Arrays.copyOfRange(signed, 8, 40)), signed)).isTrue();
    assertThat(Arrays.copyOfRange(signed, 112, 144)).isEqualTo(nonce);
    assertThat(ByteBuffer.wrap(signed).getLong(144))
        .isEqualTo(server.clock.peek().toEpochMilli())
        .isLessThan(ByteBuffer.wrap(signed).getLong(40));
  }

  @Test
  void refusesANonceOfAnotherSizeOrType() {
    for (int size : new int[] {0, 31, 33}) {
      api.time(north.login(), new byte[size]).expectError(400, "invalid_request");
    }
    api.send("POST", "/time", north.login().header(), Api.JSON, new byte[32])
        .expectError(400, "invalid_request");
  }

  private static Answer enrol(String audience, String key, String backEnd) {
    return api.admin(
        "PUT", "/brokers/" + audience + "/tee", Map.of("public_key", key, "back_end", backEnd));
  }

  private static Grant grantFor(String audience) throws Exception {
    return api.verifyGrant(
        api.token(
            client,
            Map.of(
                "audience",
                audience,
                "propolis_key_claim",
                Api.keyClaim(client, SigningKey.generate()))));
  }
}
