package dev.propolis.query;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.query.internal.ManifestSigner;
import dev.propolis.query.internal.audit.AuditRecord;
import dev.propolis.query.internal.audit.Field;
import dev.propolis.query.internal.audit.Kind;
import dev.propolis.query.internal.audit.LogEncoder;
import dev.propolis.query.internal.audit.LogSegment;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * Signs whatever a script says with a query's TA key, as a TA that checked nothing would.
 *
 * <p>A line is {@code [WORKER/]TIME KIND field=value... [-> name]}, where a value can be the name
 * of a uArray and a RUN's kind ends in its node. {@code TIME SEND} makes a message of the records
 * so far, with a result if they hold worker 0's egress; {@code without=N} leaves out the sources 1
 * to N.
 */
final class ForgedRun {
  static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  /** Its nodes are the stream, a filter and a fold. */
  static final String SQL =
      """
      CREATE STREAM s (ts TIMESTAMP, v INT NOT NULL) WITH (topic = 's/+', time = 'ts');
      SELECT v FROM s WHERE v > 0 GROUP BY v, TUMBLINGWINDOW(ms, 100)
      """;

  final SigningKey root = SigningKey.generate();
  final SigningKey taKey = SigningKey.generate();
  final CertifiedSigner signer =
      CertifiedSigner.certify(root, SigningKey.generate(), START.plusSeconds(3600));
  final List<Membership> memberships = new ArrayList<>();
  final byte[] manifest;

  /** Of the log. The first is what released TAs have written. */
  int version = 1;

  ForgedRun(int minimum, String... sources) throws Exception {
    this(SQL, minimum, sources);
  }

  /** The query must begin with the same nodes. */
  ForgedRun(String sql, int minimum, String... sources) throws Exception {
    this(sql, Instant.EPOCH, minimum, sources);
  }

  ForgedRun(String sql, Instant deployedAt, int minimum, String... sources) throws Exception {
    Duration silence = Duration.ofMillis(minimum == 0 ? 0 : 50);
    manifest =
        ManifestSigner.sign(
            signer,
            Query.parse(sql),
            new Deployment("q", "edge", taKey.verifyingKey(), "out", minimum, silence),
            deployedAt);
    memberships.add(Membership.first(Manifest.read(manifest), 0, List.of(List.of(sources)), START));
  }

  void changeSources(long from, Instant issuedAt, String... sources) {
    memberships.add(
        memberships.get(memberships.size() - 1).next(from, List.of(List.of(sources)), issuedAt));
  }

  /** Makes "b", with the id 1, the only source, so that {@code without=1} can name it. */
  void numberSourcesFromOne() {
    memberships.set(
        0,
        new Membership(
            memberships.get(0).manifestHash(),
            START,
            1,
            0,
            2,
            List.of(new Membership.Source(1, 0, "b")),
            memberships.get(0).table()));
  }

  ResultVerifier.Builder verifier() {
    return ResultVerifier.builder(
            root.verifyingKey().toByteArray(),
            manifest,
            after -> memberships.stream().skip(after).map(this::sign).toList())
        .withoutClock()
        .maxDelay(Duration.ofSeconds(1));
  }

  List<byte[]> messages(String script) throws FormatException {
    Scribe scribe = new Scribe();
    for (String line : script.lines().filter(text -> !text.isBlank()).toList()) {
      scribe.take(line.strip());
    }
    return scribe.messages;
  }

  private byte[] sign(Membership membership) {
    try {
      return membership.sign(signer);
    } catch (FormatException e) {
      throw new AssertionError(e);
    }
  }

  private final class Scribe {
    final List<byte[]> messages = new ArrayList<>();
    private final byte[] run = Entropy.bytes(16);
    private final Map<String, Long> ids = new HashMap<>();
    private final NavigableMap<Integer, List<AuditRecord>> pending = new TreeMap<>();
    private final long[] nextId = {1, 1};
    private final long[] firstId = {1, 1};
    private final long[] segments = new long[2];
    private byte[] previous = new byte[32];
    private AuditRecord egress;

    void take(String line) throws FormatException {
      int worker = line.charAt(1) == '/' ? line.charAt(0) - '0' : 0;
      List<String> words = List.of(line.replaceFirst("^./", "").split(" +", -1));
      long time = Long.parseLong(words.get(0));
      Map<String, Long> values = new HashMap<>();
      for (String word : words) {
        String[] pair = word.split("=", 2);
        if (pair.length == 2) {
          long value =
              ids.containsKey(pair[1])
                  ? nextId[worker] - ids.get(pair[1])
                  : Long.parseLong(pair[1]);
          values.put(
              pair[0].equals("after") ? "hint" : pair[0],
              pair[0].equals("after") ? 2 * value : value);
        }
      }
      if (words.get(1).equals("SEND")) {
        send(time, values);
        return;
      }
      if (words.contains("->")) {
        ids.put(words.get(words.size() - 1), nextId[worker]);
      }
      values.merge("sent_at", START.toEpochMilli() + time, Long::sum);
      record(worker, time, words.get(1), values);
    }

    private void record(int worker, long time, String name, Map<String, Long> values) {
      int node = name.startsWith("RUN") ? Integer.parseInt(name.substring(3)) : 0;
      Kind kind = name.startsWith("RUN") ? Kind.RUN : Kind.valueOf(name);
      long[] fields =
          kind.fields(version).stream()
              .mapToLong(field -> values.getOrDefault(field.name().toLowerCase(Locale.ROOT), 0L))
              .toArray();
      AuditRecord record = new AuditRecord(kind, node, time, fields);
      pending.computeIfAbsent(worker, unused -> new ArrayList<>()).add(record);
      boolean makes =
          kind == Kind.INGRESS || kind == Kind.SEGMENT || (kind == Kind.RUN && node != 2);
      nextId[worker] += makes ? 1 : values.getOrDefault("outputs", 0L);
      egress = worker == 0 && kind == Kind.EGRESS ? record : egress;
    }

    private void send(long time, Map<String, Long> values) throws FormatException {
      pending.putIfAbsent(0, List.of());
      WireWriter log = new WireWriter();
      pending
          .descendingMap()
          .forEach(
              (worker, records) -> {
                segments[worker] += 1 + values.getOrDefault("cut", 0L);
                log.bytes32(
                    LogEncoder.encode(
                        new LogSegment(
                            version,
                            worker,
                            segments[worker],
                            firstId[worker] + values.getOrDefault("ids", 0L),
                            records)));
                firstId[worker] = nextId[worker];
              });
      pending.clear();
      previous[0] ^= values.getOrDefault("fork", 0L).byteValue();
      WireWriter message =
          WireWriter.object(ObjectType.OUTPUT_MESSAGE)
              .bytes(Manifest.read(manifest).hash().toByteArray())
              .bytes(run)
              .u64(messages.size() + 1)
              .bytes(previous)
              .time(START.plusMillis(time))
              .u64(time)
              .bytes32(log.toByteArray());
      int part = values.getOrDefault("part", egress == null ? 0L : 2L).intValue();
      message.u8(part);
      if (part != 0) {
        result(message, values);
      }
      egress = null;
      previous = Sha256.of(message.toByteArray());
      messages.add(taKey.finish(message));
    }

    private void result(WireWriter message, Map<String, Long> values) {
      message
          .u64(values.getOrDefault("window", egress == null ? 0 : egress.get(Field.WINDOW)))
          .u64(values.getOrDefault("window", egress == null ? 0 : egress.lastWindow()))
          .u8(
              values
                  .getOrDefault("status", egress == null ? 0 : egress.get(Field.STATUS))
                  .intValue())
          .u32(values.getOrDefault("version", 1L))
          .u64(values.getOrDefault("late", 0L))
          .u16(values.getOrDefault("without", 0L).intValue());
      LongStream.rangeClosed(1, values.getOrDefault("without", 0L)).forEach(message::u32);
      message
          .u32(values.getOrDefault("first_row", 0L))
          .u8(values.getOrDefault("width", 1L).intValue())
          .bytes32(
              values.containsKey("row")
                  ? new WireWriter().i64(values.get("row")).toByteArray()
                  : new byte[0]);
    }
  }
}
