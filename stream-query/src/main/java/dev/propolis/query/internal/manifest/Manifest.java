package dev.propolis.query.internal.manifest;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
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
import dev.propolis.query.Query;
import dev.propolis.query.QueryException;
import dev.propolis.query.internal.plan.Compiler;
import dev.propolis.query.internal.sql.Analysis;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** A query as the authorization server has signed it. {@code hash} names it in all that follows. */
public record Manifest(
    Bytes hash, Instant issuedAt, Deployment deployment, Program program, String sql) {
  public static final int MAX_SIZE = 65_535;
  private static final List<ColumnType.Kind> KINDS =
      List.of(
          ColumnType.Kind.INT,
          ColumnType.Kind.BIGINT,
          ColumnType.Kind.DECIMAL,
          ColumnType.Kind.TIMESTAMP,
          ColumnType.Kind.VARCHAR);

  public static byte[] sign(CertifiedSigner signer, Query query, Deployment deployment, Instant now)
      throws FormatException {
    try {
      return sign(
          signer, Analysis.analyse(query.sql(), Compiler::compile), query.sql(), deployment, now);
    } catch (QueryException e) {
      throw new IllegalStateException("a Query has been compiled before", e);
    }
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
            .text16(deployment.outputTopic())
            .u8(program.streams().size());
    for (Program.Input stream : program.streams()) {
      write(
          writer.text8(stream.name()).text16(stream.filter()).text8(stream.timeColumn()),
          stream.columns());
    }
    writer.u8(program.steps().size());
    program.steps().forEach(step -> step.write(writer));
    byte[] signed =
        signer.finish(
            writer.bytes16(write(new WireWriter(), program.columns()).text16(sql).toByteArray()));
    if (signed.length > MAX_SIZE) {
      throw new FormatException("the query compiles to more than " + MAX_SIZE + " bytes");
    }
    return signed;
  }

  /** Returns the manifest, if a key that {@code root} vouches for has signed it. */
  public static Manifest verify(byte[] encoded, VerifyingKey root)
      throws FormatException, NotAuthenticException {
    WireReader reader = WireReader.object(ObjectType.MANIFEST, encoded);
    KeyCertificate certificate = KeyCertificate.read(reader);
    Manifest manifest = readBody(reader);
    TrailingSignature.read(reader)
        .verify(certificate.verify(root, manifest.issuedAt), "the manifest's signature is wrong");
    return manifest;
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
    Deployment deployment =
        new Deployment(name, audience, taKey, reader.text16(), minimum, silence);
    deployment.check();
    List<Program.Input> streams = new ArrayList<>();
    for (int count = reader.u8(); count > 0; count--) {
      streams.add(
          new Program.Input(reader.text8(), reader.text16(), reader.text8(), readColumns(reader)));
    }
    List<Step> steps = new ArrayList<>();
    for (int count = reader.u8(); count > 0; count--) {
      steps.add(Step.read(reader, streams.size() + steps.size()));
    }
    WireReader description = new WireReader(reader.bytes16(), "manifest");
    Program program =
        new Program(windows, List.copyOf(streams), List.copyOf(steps), readColumns(description));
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

  private static WireWriter write(WireWriter writer, List<Column> columns) {
    writer.u8(columns.size());
    for (Column column : columns) {
      ColumnType type = column.type();
      writer
          .text8(column.name())
          .u8(KINDS.indexOf(type.kind()) + 1)
          .u8(type.kind() == ColumnType.Kind.VARCHAR ? type.size() : type.scale());
    }
    return writer;
  }

  private static List<Column> readColumns(WireReader reader) throws FormatException {
    List<Column> columns = new ArrayList<>();
    try {
      for (int count = reader.u8(); count > 0; count--) {
        String name = reader.text8();
        ColumnType.Kind kind = KINDS.get(reader.u8() - 1);
        int parameter = reader.u8();
        columns.add(
            new Column(
                name,
                kind == ColumnType.Kind.DECIMAL
                    ? ColumnType.decimal(ColumnType.MAX_DIGITS, parameter)
                    : new ColumnType(kind, parameter, 0)));
      }
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw reader.malformed("a column's name or type is not valid");
    }
    return List.copyOf(columns);
  }
}
