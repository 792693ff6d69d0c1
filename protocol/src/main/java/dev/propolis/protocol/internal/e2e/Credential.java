package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;

/** What a peer shows to say who it is. Nothing in it counts until a {@link Judge} has taken it. */
public record Credential(Kind kind, Bytes encoded) {
  /** The two ways in which peers know each other. */
  public enum Kind {
    GRANT(1),
    CERTIFICATES(2);

    private final int code;

    Kind(int code) {
      this.code = code;
    }
  }

  public static Credential of(SignedGrant grant) {
    return new Credential(Kind.GRANT, Bytes.copyOf(grant.toByteArray()));
  }

  public static Credential read(WireReader reader) throws FormatException {
    int code = reader.u8();
    for (Kind kind : Kind.values()) {
      if (kind.code == code) {
        return new Credential(kind, Bytes.copyOf(reader.bytes16()));
      }
    }
    throw reader.malformed("unknown kind of credential");
  }

  public WireWriter write(WireWriter writer) {
    return writer.u8(kind.code).bytes16(encoded.toByteArray());
  }
}
