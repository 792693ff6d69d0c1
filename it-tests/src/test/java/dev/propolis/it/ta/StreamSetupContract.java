package dev.propolis.it.ta;

import static dev.propolis.it.ta.ManualWorker.require;
import static dev.propolis.it.ta.Readings.SUM;
import static dev.propolis.it.ta.SignedQuery.NAME;
import static dev.propolis.it.ta.SignedQuery.OUTPUT_TOPIC;
import static dev.propolis.it.ta.SignedQuery.ROOT;
import static dev.propolis.it.ta.TeeAssertions.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.StreamIdentity;
import dev.propolis.engine.ThrowawayRoot;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.it.ta.TeeAssertions.Result;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.query.Query;
import dev.propolis.query.internal.ManifestSigner;
import dev.propolis.query.internal.audit.OutputMessage;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Primitive;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Step;
import dev.propolis.query.internal.manifest.Step.Phase;
import dev.propolis.tee.TeeSession;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What the stream TA takes as its query, identity and grant. */
@ExtendWith(TeeExtension.class)
class StreamSetupContract {
  private static final byte[] NO_RUN = new byte[Operation.RUN_ID_SIZE];

  @Test
  void theVectorKernelsEqualTheScalarOnes(Tee tee) throws Exception {
    assertThat(Probe.KERNELS.call(Probe.open(tee))).isEmpty();
  }

  @Test
  void itStartsOnceWithASignedManifestForItsIdentityAndBesideTwoRelays(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a");
    byte[] wrapped = query.identity.wrapped().toByteArray();
    byte[] members = query.memberships.get(0);
    ThrowawayRoot impostor = new ThrowawayRoot();
    byte[] own =
        ManifestSigner.sign(
            impostor.signer(), Query.parse(SUM), query.manifest.deployment(), Instant.now());
    try (StreamTa ta = StreamTa.open(tee.context, impostor.rootKey())) {
      assertThat(ta.call(start(wrapped, own, members)).status()).isEqualTo(Status.NOT_AUTHENTIC);
    }
    for (int relays = 0; relays < 2; relays++) {
      tee.open(RelayBatch.TA_UUID, ROOT.rootKey().toByteArray(), 1024);
    }
    try (StreamTa ta = StreamTa.open(tee.context, ROOT.rootKey())) {
      byte[] another =
          StreamIdentity.parse(ta.call(Operation.identity()).body()).wrapped().toByteArray();
      byte[] mixed = wrapped.clone();
      System.arraycopy(another, 20, mixed, 20, 32);
      byte[] edited = query.encoded.clone();
      edited[edited.length - 66] ^= 1;
      byte[] chosenRun = NO_RUN.clone();
      chosenRun[0] = 1;
      int arena = StreamTa.DEFAULT_ARENA_BYTES;

      refuses(ta, Status.OUT_OF_ORDER, Operation.hello(query.grant()));
      refuses(ta, Status.BAD_SIGNATURE, start(wrapped, own, members));
      refuses(ta, Status.BAD_SIGNATURE, start(wrapped, edited, members));
      refuses(ta, Status.WRONG_QUERY, start(another, query.encoded, members));
      refuses(ta, Status.NOT_AUTHENTIC, start(mixed, query.encoded, members));
      refuses(
          ta,
          Status.MALFORMED,
          Operation.start(wrapped, 0, 1, chosenRun, arena, query.encoded, members));
      refuses(
          ta,
          Status.MALFORMED,
          Operation.start(wrapped, 1, 1, NO_RUN, arena, query.encoded, members));
      refuses(
          ta,
          Status.NO_MEMORY,
          Operation.start(wrapped, 0, 1, NO_RUN, 2 * arena, query.encoded, members));
      assertThat(require(ta.call(start(wrapped, query.encoded, members)), "to start").body())
          .isNotEqualTo(NO_RUN);
      refuses(ta, Status.OUT_OF_ORDER, start(wrapped, query.encoded, members));
      refuses(ta, Status.OUT_OF_ORDER, Operation.output());

      VerifyingKey key = query.identity.publicKey();
      String audience = ThrowawayRoot.AUDIENCE;
      Policy policy = SignedGrant.parse(query.grant()).verify(ROOT.rootKey()).get().policy();
      refuses(
          ta,
          Status.BAD_SIGNATURE,
          Operation.hello(impostor.grant(NAME, audience, key, OUTPUT_TOPIC)));
      for (byte[] grant :
          List.of(
              ROOT.grant("other", audience, key, OUTPUT_TOPIC),
              ROOT.grant(NAME, "other", key, OUTPUT_TOPIC),
              ROOT.grant(NAME, audience, ROOT.rootKey(), OUTPUT_TOPIC),
              grantWith(query, new Policy(List.of(), List.of(), policy.protections())),
              grantWith(query, new Policy(policy.allowed(), List.of(), List.of())))) {
        refuses(ta, Status.WRONG_QUERY, Operation.hello(grant));
      }
      ROOT.accept(require(ta.call(Operation.hello(query.grant())), "a grant").hello());
    }
  }

  @Test
  void aQueryThatWasReplacedDoesNotRunUnderItsSuccessorsGrant(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a");
    Instant deployed = query.manifest.issuedAt();
    try (ManualWorker host = new ManualWorker(tee, query)) {
      host.refuses(
          Status.WRONG_QUERY, Operation.hello(grantOfDeployment(query, deployed.plusMillis(1))));
      host.accepted(Operation.hello(grantOfDeployment(query, deployed)));
    }
  }

  @Test
  void anOldGrantDoesNotPutTheTimeOfResultsBack(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a");
    Grant good = SignedGrant.parse(query.grant()).verify(ROOT.rootKey()).get();
    try (ManualWorker host = new ManualWorker(tee, query)) {
      for (int minutes : new int[] {-10, 10}) {
        byte[] grant = grantWith(query, good.policy(), good.issuedAt().plusSeconds(60L * minutes));
        host.relay = ROOT.accept(host.accepted(Operation.hello(grant)).hello());
        host.flush();
        byte[] message = host.sent.get(host.sent.size() - 1);
        assertThat(OutputMessage.verify(message, query.identity.publicKey()).sentAt())
            .isAfterOrEqualTo(good.issuedAt().plusSeconds(60L * Math.max(0, minutes)));
      }
    }
  }

  @Test
  void aSignedManifestThatCouldLeakOrOverrunIsRefused(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a");
    Step hold = step(Phase.FOLD, Primitive.CONCAT, "", 0);
    try (StreamTa ta = StreamTa.open(tee.context, ROOT.rootKey())) {
      // Well-formed: only the membership, which is another manifest's, stops it.
      refuses(ta, Status.WRONG_QUERY, startWith(query, List.of(hold)));
      for (List<Step> steps :
          List.of(
              List.of(step(Phase.BATCH, Primitive.UNIQUE, "", 0)),
              List.of(step(Phase.WINDOW, Primitive.UNIQUE, "", 0)),
              List.of(hold, hold),
              List.of(hold, step(Phase.FOLD, Primitive.UNIQUE, "", 1)),
              List.of(hold, step(Phase.WINDOW, Primitive.UNIQUE, "", 2)),
              List.of(step(Phase.FOLD, Primitive.MEDIAN, "00", 0)),
              List.of(step(Phase.FOLD, Primitive.REDUCE, "02", 0)),
              List.of(step(Phase.FOLD, Primitive.REDUCE, "0004", 0)),
              List.of(hold, step(Phase.WINDOW, Primitive.FILTER, "00020101", 1)),
              List.of(hold, step(Phase.WINDOW, Primitive.PROJECT, "00", 1)),
              List.of(hold, step(Phase.WINDOW, Primitive.JOIN, "02", 1, 1)),
              List.of(step(Phase.FOLD, Primitive.REDUCE, "0005", 0)),
              List.of(step(Phase.FOLD, Primitive.REDUCE, "0006", 0)),
              List.of(hold, step(Phase.WINDOW, Primitive.FILTER, "00022200", 1)),
              List.of(hold, step(Phase.WINDOW, Primitive.QUANTILE, "000000000000000000", 1)),
              List.of(hold, step(Phase.WINDOW, Primitive.QUANTILE, "000000000200000001", 1)),
              List.of(hold, step(Phase.WINDOW, Primitive.QUANTILE, "010000000100000002", 1)),
              List.of(hold, step(Phase.WINDOW, Primitive.LEFT_JOIN, "02", 1, 1)),
              List.of(
                  hold, step(Phase.WINDOW, Primitive.LAG, "01" + "00".repeat(8) + "00020101", 1)),
              List.of(
                  hold, step(Phase.WINDOW, Primitive.LAG, "01" + "00".repeat(8) + "00010001", 1)),
              List.of(
                  hold,
                  step(Phase.WINDOW, Primitive.SESSION, "0002" + "0000000000000001".repeat(2), 1)),
              List.of(hold, step(Phase.WINDOW, Primitive.EWMA, "00810000000100000001", 1)),
              List.of(hold, step(Phase.WINDOW, Primitive.EWMA, "00000000000000000000", 1)))) {
        assertThat(ta.call(startWith(query, steps)).status())
            .as("%s", steps)
            .isEqualTo(Status.MALFORMED);
      }
    }
  }

  @Test
  void aCallThatIsNotFramedRunsNothing(Tee tee) throws Exception {
    assertFails(Result.BAD_PARAMETERS, () -> tee.open(StreamTa.TA_UUID, new byte[31], 1024));
    TeeSession session = tee.open(StreamTa.TA_UUID, ROOT.rootKey().toByteArray(), 64);
    byte[] identity = Requests.toStreamTa(List.of(Operation.identity()));
    assertFails(Result.NOT_SUPPORTED, () -> session.invoke(2, identity));
    for (String request :
        List.of("", "010000", "0200010100000000", "01000101000000", "010001010000000000")) {
      assertFails(
          Result.BAD_FORMAT,
          () -> session.invoke(StreamTa.COMMAND, HexFormat.of().parseHex(request)));
    }
    String noSpace = "0001" + "1200000000" + "00000000";
    assertThat(session.invoke(StreamTa.COMMAND, identity)).asHexString().isEqualTo(noSpace);
  }

  private static Step step(Phase phase, Primitive primitive, String parameters, Integer... inputs) {
    return new Step(
        phase, primitive, List.of(inputs), Bytes.copyOf(HexFormat.of().parseHex(parameters)));
  }

  private static Operation startWith(SignedQuery query, List<Step> steps) throws Exception {
    Program sum = query.manifest.program();
    Program program =
        new Program(
            sum.windows(),
            sum.streams(),
            steps,
            sum.columns(),
            sum.nullable(),
            false,
            Optional.empty());
    return start(
        query.identity.wrapped().toByteArray(),
        Manifest.sign(ROOT.signer(), program, "", query.manifest.deployment(), Instant.now()),
        query.memberships.get(0));
  }

  private static Operation start(byte[] identity, byte[] manifest, byte[] membership) {
    return Operation.start(
        identity, 0, 1, NO_RUN, StreamTa.DEFAULT_ARENA_BYTES, manifest, membership);
  }

  private static byte[] grantOfDeployment(SignedQuery query, Instant deployed) throws Exception {
    Policy good = SignedGrant.parse(query.grant()).verify(ROOT.rootKey()).get().policy();
    Rule publish = good.allowed().get(0);
    List<Rule> allowed = List.of(new Rule(publish.action(), publish.filter(), deployed));
    return grantWith(query, new Policy(allowed, List.of(), good.protections()));
  }

  private static byte[] grantWith(SignedQuery query, Policy policy) throws Exception {
    return grantWith(query, policy, Instant.now());
  }

  private static byte[] grantWith(SignedQuery query, Policy policy, Instant issuedAt)
      throws Exception {
    Grant good = SignedGrant.parse(query.grant()).verify(ROOT.rootKey()).get();
    return SignedGrant.sign(
            ROOT.signer(),
            new Grant(
                good.principal(),
                good.audience(),
                good.publicKey(),
                issuedAt,
                good.expiresAt(),
                good.relay(),
                policy))
        .toByteArray();
  }

  private static void refuses(StreamTa ta, Status status, Operation operation) throws Exception {
    assertThat(ta.call(operation).status()).isEqualTo(status);
  }
}
