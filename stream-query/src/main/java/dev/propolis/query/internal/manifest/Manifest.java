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
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A query as the authorization server has signed it. {@code hash} names it in all that follows. */
public record Manifest(
    Bytes hash, Instant issuedAt, Deployment deployment, Program program, String sql) {
  public static final int MAX_SIZE = 65_535;
  private static final int SOURCE_TYPE = 6;
  private static final int DECIMAL_WITH_DIGITS = 7;
  private static final int NULLABLE = 0x80;
  private static final long LEAST_DEFAULT_BOUND = 30_000;
  private static final long GREATEST_DEFAULT_BOUND = 600_000;
  private static final List<ColumnType.Kind> KINDS =
      List.of(
          ColumnType.Kind.INT,
          ColumnType.Kind.BIGINT,
          ColumnType.Kind.DECIMAL,
          ColumnType.Kind.TIMESTAMP,
          ColumnType.Kind.VARCHAR);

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
    WireWriter writer =
        signer
            .start(ObjectType.MANIFEST)
            .time(now)
            .text8(deployment.name())
            .text8(deployment.audience())
            .bytes(deployment.taKey().toByteArray())
            .u64(program.windows().size())
            .u64(program.windows().hop())
            .u16(deployment.minimumSources())
            .u64(deployment.silence().toMillis())
            .u8(program.partitioned() ? 1 : 0)
            .text16(deployment.outputTopic())
            .u8(program.streams().size());
    for (Program.Input stream : program.streams()) {
      write(
          writer
              .text8(stream.name())
              .text16(stream.filter())
              .text8(stream.timeColumn())
              .u64(stream.lateness()),
          stream.columns(),
          Set.of(),
          /* withDigits= */ true);
    }
    writer.u8(program.steps().size());
    program.steps().forEach(step -> step.write(writer));
    byte[] signed =
        signer.finish(
            writer.bytes16(
                write(
                        new WireWriter(),
                        program.columns(),
                        program.nullable(),
                        /* withDigits= */ false)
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
    Windowing windows = new Windowing(reader.u64(), reader.u64());
    int minimum = reader.u16();
    Duration silence = Duration.ofMillis(reader.u64());
    boolean partitioned = reader.version() >= 2 && reader.u8() == 1;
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
              readColumns(reader, new HashSet<>())));
    }
    List<Step> steps = new ArrayList<>();
    for (int count = reader.u8(); count > 0; count--) {
      steps.add(Step.read(reader, streams.size() + steps.size()));
    }
    WireReader description = new WireReader(reader.bytes16(), "manifest");
    Set<Integer> nullable = new HashSet<>();
    List<Column> columns = readColumns(description, nullable);
    Program program =
        new Program(
            windows,
            List.copyOf(streams),
            List.copyOf(steps),
            columns,
            Set.copyOf(nullable),
            partitioned);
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

  /** The TA holds a stream's decimals to their digits. A result's can have all. */
  private static WireWriter write(
      WireWriter writer, List<Column> columns, Set<Integer> nullable, boolean withDigits) {
    writer.u8(columns.size());
    for (int place = 0; place < columns.size(); place++) {
      Column column = columns.get(place);
      ColumnType type = column.type();
      boolean hasDigits = withDigits && type.kind() == ColumnType.Kind.DECIMAL;
      int code =
          column.equals(Program.SOURCE)
              ? SOURCE_TYPE
              : hasDigits ? DECIMAL_WITH_DIGITS : KINDS.indexOf(type.kind()) + 1;
      writer
          .text8(column.name())
          .u8(code | (nullable.contains(place) ? NULLABLE : 0))
          .u8(type.kind() == ColumnType.Kind.VARCHAR ? type.size() : type.scale());
      if (hasDigits) {
        writer.u8(type.size());
      }
    }
    return writer;
  }

  /** Adds the places of those that can be NULL to {@code nullable}. */
  private static List<Column> readColumns(WireReader reader, Set<Integer> nullable)
      throws FormatException {
    List<Column> columns = new ArrayList<>();
    try {
      for (int count = reader.u8(); count > 0; count--) {
        String name = reader.text8();
        int code = reader.u8();
        if ((code & NULLABLE) != 0) {
          nullable.add(columns.size());
        }
        ColumnType.Kind kind =
            code == SOURCE_TYPE
                ? ColumnType.Kind.VARCHAR
                : code == DECIMAL_WITH_DIGITS
                    ? ColumnType.Kind.DECIMAL
                    : KINDS.get((code & ~NULLABLE) - 1);
        int parameter = reader.u8();
        columns.add(
            new Column(
                name,
                kind == ColumnType.Kind.DECIMAL
                    ? ColumnType.decimal(
                        code == DECIMAL_WITH_DIGITS ? reader.u8() : ColumnType.MAX_DIGITS,
                        parameter)
                    : new ColumnType(kind, parameter, 0)));
      }
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw reader.malformed("a column's name or type is not valid");
    }
    return List.copyOf(columns);
  }
}
