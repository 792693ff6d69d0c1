package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.tee.Endorsement;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The enrolment of a TEE, by an operator who can be misled and a host that can say anything. */
class TeeEnrolmentTest {
  @AutoClose private static TestServer server;
  private static Api api;
  private static Login client;
  private static int brokers;

  private final SoftwareTee board = new SoftwareTee();
  private final SoftwareTee host = new SoftwareTee();
  private Login broker;
  private VerifyingKey root;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new TestServer(folder);
    api = server.api;
    client = api.addClient("monitor");
  }

  @BeforeEach
  void addBroker() throws Exception {
    broker = api.addBroker("broker" + ++brokers).login();
    root = api.root();
  }

  @Test
  void oneEnrolmentPinsTheDeviceAndCoversBothTas() throws Exception {
    assertThat(report(board).expect(200).text("status")).isEqualTo("not_enrolled");
    assertThat(granted()).isNull();
    assertThat(show().json().at("/reported/other_device").booleanValue()).isFalse();

    enrol(board, "optee").expect(200);

    assertTrusts(board, TeeKind.OPTEE);
    assertThat(report(board).expect(200).text("status")).isEqualTo("enrolled");
  }

  @ParameterizedTest
  @CsvSource({
    "SIMULATOR, optee",
    "SIMULATOR, optee-development",
    "OPTEE_DEVELOPMENT, optee",
    "OPTEE_DEVELOPMENT, simulator",
    "OPTEE, simulator"
  })
  void aWrongBackEndIsNotEnrolled(TeeKind built, String stated) throws Exception {
    SoftwareTee tee = SoftwareTee.builtAs(built);
    report(tee).expect(200);
    assertThat(enrol(tee, stated, "replace_device").expectError(409, "conflict"))
        .contains("built as " + built.label());
    assertThat(granted()).isNull();
  }

  @Test
  void productionNeedsAnEndorsementOfThatVeryKey() throws Exception {
    enrol(board, "optee").expectError(409, "conflict");
    report(host).expect(200);
    assertThat(enrol(board, "optee", "replace_device").expectError(409, "conflict"))
        .contains("has not shown");
    assertThat(granted()).isNull();
  }

  @Test
  void aStreamTaForDevelopmentMakesTheWholeTeeOne() throws Exception {
    pin(board, "optee");
    board.streamKind = TeeKind.OPTEE_DEVELOPMENT;
    report(board).expect(200);
    assertTrusts(board, TeeKind.OPTEE_DEVELOPMENT);
  }

  @Test
  void aDeviceThatServedForDevelopmentDoesNotBecomeProductionQuietly() throws Exception {
    SoftwareTee tee = SoftwareTee.builtAs(TeeKind.OPTEE_DEVELOPMENT);
    pin(tee, "optee-development");

    // Its host may have read the device's secret, and can then claim any build.
    tee.kind = TeeKind.OPTEE;
    tee.streamKind = TeeKind.OPTEE;
    report(tee).expect(200);
    assertThat(enrol(tee, "optee", "replace").expectError(409, "conflict"))
        .contains("for development");
    assertTrusts(tee, TeeKind.OPTEE_DEVELOPMENT);

    enrol(tee, "optee", "replace_device").expect(200);
    assertTrusts(tee, TeeKind.OPTEE);
  }

  @Test
  void theOperatorCanTrustAProductionBuildLess() throws Exception {
    pin(board, "optee");
    enrol(board, "optee-development").expectError(409, "conflict");
    enrol(board, "optee-development", "replace").expect(200);
    report(board).expect(200);
    assertTrusts(board, TeeKind.OPTEE_DEVELOPMENT);
  }

  @Test
  void aKeyOfTheHostsOwnGetsInOnlyByReplacingTheDevice() throws Exception {
    pin(board, "optee");

    assertThat(report(host).expect(200).text("status")).isEqualTo("other_device");
    for (String backEnd : List.of("optee", "optee-development")) {
      assertThat(enrol(host, backEnd, "replace").expectError(409, "conflict"))
          .contains("a key of its own");
    }
    enrolStreamKey(host.streamKey).expectError(409, "conflict");
    enrolStreamKey(board.streamKey).expect(200);
    assertTrusts(board, TeeKind.OPTEE);

    enrol(host, "optee", "replace_device").expect(200);
    assertTrusts(host, TeeKind.OPTEE);
    assertThat(api.admin("GET", "/audit").body())
        .contains("Replaced the TEE's device of the broker " + broker.name());
    assertThat(report(board).expect(200).text("status")).isEqualTo("other_device");
  }

  @Test
  void aPinnedDevelopmentDeviceIsGuardedAlike() throws Exception {
    SoftwareTee simulator = SoftwareTee.builtAs(TeeKind.SIMULATOR);
    pin(simulator, "simulator");
    enrol(host, "simulator", "replace").expectError(409, "conflict");
    enrolStreamKey(host.streamKey).expectError(409, "conflict");
    assertTrusts(simulator, TeeKind.SIMULATOR);
  }

  @Test
  void theHostCannotSpeakForTheDeviceOrTheRelay() throws Exception {
    pin(board, "optee");
    Bytes lowOrder = Bytes.copyOf(new byte[32]);
    for (List<Bytes> named :
        List.of(
            List.of(board.deviceKey(), host.relayKey(root)),
            List.of(host.deviceKey(), board.relayKey(root)),
            List.of(lowOrder, host.relayKey(root)),
            List.of(host.deviceKey(), lowOrder))) {
      Answer asked = challenge(broker);
      assertThat(
              send(asked, host.endorse(root, asked.bytes("challenge"), named.get(0), named.get(1)))
                  .expectError(400, "invalid_request"))
          .contains("not from the holder");
    }
    assertTrusts(board, TeeKind.OPTEE);
  }

  @Test
  void theDevicesOwnWordUnderTheHostsRootEnrolsNothing() throws Exception {
    pin(board, "optee");
    Answer asked = challenge(broker);
    byte[] endorsement =
        board.endorse(SigningKey.generate().verifyingKey(), asked.bytes("challenge"));
    assertThat(send(asked, endorsement).expectError(400, "invalid_request"))
        .contains("another root");
    assertTrusts(board, TeeKind.OPTEE);
  }

  @Test
  void aChallengeServesOneBrokerOnceAndBriefly() throws Exception {
    Answer foreign = challenge(api.addBroker("beside" + brokers).login());
    send(foreign, board.endorse(root, foreign.bytes("challenge")))
        .expectError(400, "invalid_request");

    Answer asked = challenge(broker);
    byte[] endorsement = board.endorse(root, asked.bytes("challenge"));
    send(challenge(broker), endorsement).expectError(400, "invalid_request");
    send(asked, endorsement).expect(200);
    assertThat(send(asked, endorsement).expectError(400, "invalid_request"))
        .contains("has been used");

    Answer late = challenge(broker);
    server.clock.advance(Duration.ofMinutes(2));
    assertThat(
            send(late, board.endorse(root, late.bytes("challenge")))
                .expectError(400, "invalid_request"))
        .contains("expired");
  }

  @Test
  void aNewStreamKeyAndANewRootNeedNoOperator() throws Exception {
    pin(board, "optee");
    board.streamKey = SigningKey.generate().verifyingKey();
    report(board).expect(200);
    assertTrusts(board, TeeKind.OPTEE);

    api.admin("POST", "/keys/replace-root", Map.of("old_root_key", root.toString())).expect(200);
    // The last report is of the old root's relay.
    enrol(board, "optee").expectError(409, "conflict");
    root = api.root();
    assertThat(report(host).expect(200).text("status")).isEqualTo("other_device");
    assertThat(show().json().at("/reported/other_device").booleanValue()).isTrue();
    enrol(host, "optee").expectError(409, "conflict");
    assertThat(granted()).isNull();

    report(board).expect(200);
    assertTrusts(board, TeeKind.OPTEE);
  }

  @Test
  void anOlderTaIsNotEndorsedOnceANewerOneHasBeen() throws Exception {
    pin(board, "optee");
    VerifyingKey enrolled = board.streamKey;
    board.version = 6;
    board.streamKey = null;
    report(board).expect(200);

    board.streamKey = SigningKey.generate().verifyingKey();
    board.streamVersion = 4;
    assertThat(report(board).expectError(409, "conflict")).contains("version 4 of the stream TA");
    board.streamVersion = 5;
    board.version = 5;
    assertThat(report(board).expectError(409, "conflict")).contains("version 5 of the relay");

    board.streamKey = enrolled;
    assertTrusts(board, TeeKind.OPTEE);
  }

  @Test
  void anEarlierEnrolmentPinsOnlyOnItsRelaysWord() throws Exception {
    enrolAsTheReleaseDid(board);

    assertThat(report(host).expect(200).text("status")).isEqualTo("other_device");
    assertThat(show().json().has("device")).isFalse();
    enrol(host, "optee", "replace").expectError(409, "conflict");
    enrol(host, "optee-development", "replace").expectError(409, "conflict");
    enrolStreamKey(host.streamKey).expectError(409, "conflict");

    report(board).expect(200);
    assertTrusts(board, TeeKind.OPTEE);
  }

  @Test
  void anEarlierEnrolmentOfTestKeyTasAsProductionIsCorrected() throws Exception {
    SoftwareTee tee = SoftwareTee.builtAs(TeeKind.OPTEE_DEVELOPMENT);
    enrolAsTheReleaseDid(tee);
    report(tee).expect(200);
    assertTrusts(tee, TeeKind.OPTEE_DEVELOPMENT);
  }

  @Test
  void onlyABrokerUsesTheRoutesAndOnlySoOften() {
    for (String path : List.of(Endorsement.CHALLENGE_PATH, Endorsement.PATH)) {
      api.send("POST", path, client.header()).expectError(401, "invalid_client");
    }
    Answer asked = challenge(broker);
    send(asked, new byte[3]).expectError(400, "invalid_request");
    assertThat(
            IntStream.range(0, 1000)
                .anyMatch(attempt -> send(asked, new byte[3]).response().statusCode() == 429))
        .isTrue();
  }

  private void pin(SoftwareTee tee, String backEnd) throws Exception {
    report(tee).expect(200);
    enrol(tee, backEnd).expect(200);
  }

  private void enrolAsTheReleaseDid(SoftwareTee tee) {
    enrol(tee, "simulator").expect(200);
    server
        .database()
        .sql("UPDATE relay SET back_end = 'optee' WHERE audience = ?")
        .param(broker.name())
        .update();
  }

  private void assertTrusts(SoftwareTee tee, TeeKind kind) throws Exception {
    assertThat(granted()).isEqualTo(new EnrolledRelay(kind, tee.relayKey(root)));
    Answer shown = show();
    assertThat(shown.text("stream_key")).isEqualTo(tee.streamKey.toString());
    assertThat(shown.json().at("/device/public_key").asString())
        .isEqualTo(tee.deviceKey().toString());
  }

  private EnrolledRelay granted() throws Exception {
    return api.verifyGrant(
            api.token(
                client,
                Map.of(
                    "audience",
                    broker.name(),
                    "propolis_key_claim",
                    Api.keyClaim(client, SigningKey.generate()))))
        .relay();
  }

  private Answer show() {
    return api.admin("GET", "/brokers/" + broker.name()).expect(200);
  }

  private Answer enrol(SoftwareTee tee, String backEnd, String... flags) {
    Map<String, Object> request =
        new HashMap<>(Map.of("public_key", tee.relayKey(root).toString(), "back_end", backEnd));
    for (String flag : flags) {
      request.put(flag, true);
    }
    return api.admin("PUT", "/brokers/" + broker.name() + "/tee", request);
  }

  private Answer enrolStreamKey(VerifyingKey key) {
    return api.admin(
        "PUT",
        "/brokers/" + broker.name() + "/stream-key",
        Map.of("public_key", key.toString(), "replace", true));
  }

  private Answer report(SoftwareTee tee) throws Exception {
    Answer asked = challenge(broker);
    return send(asked, tee.endorse(root, asked.bytes("challenge")));
  }

  private static Answer challenge(Login asker) {
    return api.send("POST", Endorsement.CHALLENGE_PATH, asker.header()).expect(200);
  }

  private Answer send(Answer asked, byte[] endorsement) {
    return api.send(
        "POST",
        Endorsement.PATH,
        broker.header(),
        Api.JSON,
        Api.json(
                Map.of(
                    "ticket", asked.text("ticket"), "endorsement", Base64Url.encode(endorsement)))
            .getBytes(UTF_8));
  }
}
