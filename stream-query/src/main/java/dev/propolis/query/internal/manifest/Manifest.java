package dev.propolis.query.internal.manifest;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.KeyCertificate;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A query as the authorization server has signed it. {@code hash} names it in all that follows. */
public record Manifest(
    Bytes hash, Instant issuedAt, Deployment deployment, Program program, String sql) {
  public static final int MAX_SIZE = 65_535;
  private static final int PARTITIONED = 1;
  private static final int LOCAL_WINDOWS = 2;
  private static final int PACED = 4;
  private static final int LOCAL_STREAMS = 8;
  private static final int HAS_TABLE = 16;
  private static final long LEAST_DEFAULT_BOUND = 30_000;
  private static final long GREATEST_DEFAULT_BOUND = 600_000;

  /** Returns the silence of a deployment that sets none. */
  public static Duration defaultSilence(Duration windowSize) {
    return Duration.ofMillis(
        Math.max(LEAST_DEFAULT_BOUND, Math.min(windowSize.toMillis(), GREATEST_DEFAULT_BOUND)));
  }

  /** Returns for how many milliseconds a window waits for its sources, at least. */
  public long bound() {
    long silence = deployment.silence().toMillis();
    return deployment.minimumSources() == 0 && silence > 0
        ? silence
        : Math.max(silence, defaultSilence(Duration.ofMillis(program.windows().size())).toMillis());
  }

  /** Returns how many sources a window with values needs if others are left out; 0 is all. */
  public int quorum() {
    return Math.max(deployment.minimumSources(), program.partitioned() ? 1 : 0);
  }

  public static byte[] sign(
      CertifiedSigner signer, Program program, String sql, Deployment deployment, Instant now)
      throws FormatException {
    deployment.check();
    Windowing windows = program.windows();
    boolean hasLocalStreams = program.streams().stream().anyMatch(stream -> !stream.zone().isUtc());
    WireWriter writer =
        signer
            .start(ObjectType.MANIFEST)
            .time(now)
            .text8(deployment.name())
            .text8(deployment.audience())
            .bytes(deployment.taKey().toByteArray())
            .u64(windows.size())
            .u64(windows.hop())
            .u16(deployment.minimumSources())
            .u64(deployment.silence().toMillis())
            .u8(
                (program.partitioned() ? PARTITIONED : 0)
                    | (windows.zone().isUtc() ? 0 : LOCAL_WINDOWS)
                    | (windows.isPaced() ? PACED : 0)
                    | (hasLocalStreams ? LOCAL_STREAMS : 0)
                    | (program.table().isPresent() ? HAS_TABLE : 0));
    if (!windows.zone().isUtc()) {
      windows.zone().write(writer);
    }
    if (windows.isPaced()) {
      writer.u16(windows.pacedRows());
    }
    program.table().ifPresent(table -> table.write(writer));
    writer.text16(deployment.outputTopic()).u8(program.streams().size());
    for (Program.Input stream : program.streams()) {
      writer
          .text8(stream.name())
          .text16(stream.filter())
          .text8(stream.timeColumn())
          .u64(stream.lateness());
      if (hasLocalStreams) {
        stream.zone().write(writer);
      }
      Fields.write(writer, stream.fields(), /* withDigits= */ true);
    }
    List<Program.Field> results =
        IntStream.range(0, program.columns().size())
            .mapToObj(
                place ->
                    Program.Field.member(
                        program.columns().get(place),
                        program.nullable().contains(place),
                        List.of()))
            .toList();
    writer.u8(program.steps().size());
    program.steps().forEach(step -> step.write(writer));
    byte[] signed =
        signer.finish(
            writer.bytes16(
                Fields.write(new WireWriter(), results, /* withDigits= */ false)
                    .text16(sql)
                    .toByteArray()));
    if (signed.length > MAX_SIZE) {
      throw new FormatException("the query compiles to more than " + MAX_SIZE + " bytes");
    }
    return signed;
  }

  /** Returns the manifest, if a key that {@code root} vouches for has signed it. */
  public static Verified<Manifest> verify(byte[] encoded, VerifyingKey root)
      throws FormatException, NotAuthenticException {
    WireReader reader = WireReader.object(ObjectType.MANIFEST, encoded);
    KeyCertificate certificate = KeyCertificate.read(reader);
    Manifest manifest = readBody(reader);
    return TrailingSignature.read(reader)
        .verify(
            manifest,
            certificate.verify(root, manifest.issuedAt),
            "the manifest's signature is wrong");
  }

  /** Checks no signature: for its signer, and for the control plane, which the TA checks. */
  public static Manifest read(byte[] encoded) throws FormatException {
    WireReader reader = WireReader.object(ObjectType.MANIFEST, encoded);
    KeyCertificate.read(reader);
    Manifest manifest = readBody(reader);
    TrailingSignature.read(reader);
    return manifest;
  }

  private static Manifest readBody(WireReader reader) throws FormatException {
    Instant issuedAt = reader.time();
    String name = reader.text8();
    String audience = reader.text8();
    VerifyingKey taKey = VerifyingKey.read(reader);
    long size = reader.u64();
    long hop = reader.u64();
    int minimum = reader.u16();
    Duration silence = Duration.ofMillis(reader.u64());
    int flags = reader.version() >= 2 ? reader.u8() : 0;
    Windowing windows =
        new Windowing(
            size,
            hop,
            (flags & LOCAL_WINDOWS) == 0 ? Zone.UTC : Zone.read(reader),
            (flags & PACED) == 0 ? 0 : reader.u16());
    Optional<LookupTable> table =
        (flags & HAS_TABLE) == 0 ? Optional.empty() : Optional.of(LookupTable.read(reader));
    Deployment deployment =
        new Deployment(name, audience, taKey, reader.text16(), minimum, silence);
    deployment.check();
    List<Program.Input> streams = new ArrayList<>();
    for (int count = reader.u8(); count > 0; count--) {
      streams.add(
          new Program.Input(
              reader.text8(),
              reader.text16(),
              reader.text8(),
              reader.version() >= 2 ? reader.u64() : 0,
              (flags & LOCAL_STREAMS) == 0 ? Zone.UTC : Zone.read(reader),
              Fields.read(reader)));
    }
    List<Step> steps = new ArrayList<>();
    for (int count = reader.u8(); count > 0; count--) {
      steps.add(Step.read(reader, streams.size() + steps.size()));
    }
    WireReader description = new WireReader(reader.bytes16(), "manifest");
    List<Program.Field> results = Fields.read(description);
    Program program =
        new Program(
            windows,
            List.copyOf(streams),
            List.copyOf(steps),
            results.stream().map(Program.Field::column).toList(),
            IntStream.range(0, results.size())
                .filter(place -> results.get(place).nullable())
                .boxed()
                .collect(Collectors.toUnmodifiableSet()),
            (flags & PARTITIONED) != 0,
            table);
    String sql = description.text16();
    description.end();
    if (windows.hop() < 1
        || windows.hop() > windows.size()
        || windows.size() > 1L << 40
        || steps.isEmpty()
        || program.nodes() > Program.MAX_NODES) {
      throw reader.malformed("its window or its number of steps is out of range");
    }
    return new Manifest(
        Bytes.copyOf(Sha256.of(reader.consumed())), issuedAt, deployment, program, sql);
  }
}
