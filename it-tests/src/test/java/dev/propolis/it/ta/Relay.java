package dev.propolis.it.ta;

import static dev.propolis.it.ta.Authority.NOW;
import static dev.propolis.protocol.internal.sealed.RelayOperation.hello;
import static dev.propolis.protocol.internal.sealed.RelayOperation.identity;
import static dev.propolis.protocol.internal.sealed.RelayOperation.in;
import static dev.propolis.protocol.internal.sealed.RelayOperation.timeNonce;
import static dev.propolis.protocol.internal.sealed.RelayOperation.timeSet;
import static dev.propolis.protocol.internal.sealed.RelayStatus.OK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.sealed.RelayAnswer;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.tee.TeeSession;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** One instance of the relay TA, as its host sees it. */
final class Relay {
  final Authority authority;
  final TeeSession session;
  final Bytes publicKey;

  Relay(Tee tee, Authority authority, int bufferBytes) throws Exception {
    this(tee, authority, authority.rootKey(), bufferBytes);
  }

  Relay(Tee tee, Authority authority, byte[] parameter, int bufferBytes) throws Exception {
    this.authority = authority;
    session = tee.open(RelayBatch.TA_UUID, parameter, bufferBytes);
    publicKey = Bytes.copyOf(ok(identity()));
  }

  static Relay withoutTime(Tee tee, Authority authority) throws Exception {
    return new Relay(tee, authority, RelayBatch.MAX_SIZE);
  }

  static Relay start(Tee tee, Authority authority) throws Exception {
    Relay relay = withoutTime(tee, authority);
    relay.setTime(NOW);
    return relay;
  }

  void setTime(Instant time) throws Exception {
    ok(timeSet(authority.timeAnswer(ok(timeNonce()), time)));
  }

  Applicant applicant(String name) throws FormatException {
    return new Applicant(name, authority, publicKey);
  }

  Client admit(Applicant applicant) throws Exception {
    return admit(applicant.build());
  }

  Client admit(Client client) throws Exception {
    assertThat(ok(hello(client.hello()))).isEqualTo(client.keyId().toByteArray());
    return client;
  }

  /** Returns the stored form of a message from {@code publisher}. */
  byte[] store(Client publisher, String topic) throws Exception {
    return ok(in(topic, publisher.seal(topic)));
  }

  byte[] store(Client publisher, String topic, Provenance provenance) throws Exception {
    return ok(in(topic, publisher.seal(topic, provenance, Client.CONTENT)));
  }

  byte[] ok(RelayOperation operation) throws Exception {
    RelayAnswer answer = run(List.of(operation)).get(0);
    assertThat(answer.status()).isEqualTo(OK);
    return answer.body();
  }

  void refuses(RelayStatus expected, RelayOperation operation) throws Exception {
    assertThat(run(List.of(operation)).get(0).status()).isEqualTo(expected);
  }

  List<RelayStatus> statuses(List<RelayOperation> operations) throws Exception {
    return run(operations).stream().map(RelayAnswer::status).toList();
  }

  List<RelayAnswer> run(List<RelayOperation> operations) throws Exception {
    return send(Requests.toRelay(operations), operations.size());
  }

  /** Runs one operation code on bodies that {@link RelayOperation} would not build. */
  List<RelayStatus> runRaw(int code, List<byte[]> bodies) throws Exception {
    List<RelayStatus> statuses = new ArrayList<>();
    for (int start = 0; start < bodies.size(); start += RelayBatch.MAX_OPERATIONS) {
      List<byte[]> batch =
          bodies.subList(start, Math.min(bodies.size(), start + RelayBatch.MAX_OPERATIONS));
      WireWriter request = new WireWriter().u8(1).u16(batch.size());
      batch.forEach(body -> request.u8(code).bytes32(body));
      send(request.toByteArray(), batch.size()).forEach(answer -> statuses.add(answer.status()));
    }
    return statuses;
  }

  private List<RelayAnswer> send(byte[] request, int count) throws Exception {
    List<RelayAnswer> answers =
        RelayBatch.parseResponse(session.invoke(RelayBatch.COMMAND, request), count);
    for (RelayAnswer answer : answers) {
      if (answer.status() != OK) {
        assertThat(answer.body()).as("the body of a refusal").isEmpty();
      }
    }
    return answers;
  }
}
