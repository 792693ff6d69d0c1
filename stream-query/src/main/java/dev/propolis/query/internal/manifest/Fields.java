package dev.propolis.query.internal.manifest;

import dev.propolis.protocol.internal.stream.ColumnCodes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Program.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** How a manifest writes the columns of a stream or of the result. */
final class Fields {
  private static final int DECIMAL_WITH_DIGITS = 7;
  private static final int HAS_PATH = 0x40;
  private static final int SOURCE = 6;
  private static final int TOPIC = 10;
  private static final int SENT_AT = 11;
  private static final int ORDINAL = 12;

  private Fields() {}

  /** The TA holds a stream's decimals to their digits. A result's can have all. */
  static WireWriter write(WireWriter writer, List<Field> fields, boolean withDigits) {
    writer.u8(fields.size());
    for (Field field : fields) {
      ColumnType type = field.column().type();
      boolean hasDigits = withDigits && type.kind() == ColumnType.Kind.DECIMAL;
      int code =
          switch (field.origin()) {
            case PAYLOAD -> hasDigits ? DECIMAL_WITH_DIGITS : ColumnCodes.of(type.kind());
            case SOURCE -> SOURCE;
            case TOPIC -> TOPIC;
            case SENT_AT -> SENT_AT;
            case ORDINAL -> ORDINAL;
          };
      writer
          .text8(field.column().name())
          .u8(
              code
                  | (field.nullable() ? ColumnCodes.NULLABLE : 0)
                  | (field.path().isEmpty() ? 0 : HAS_PATH))
          .u8(
              type.kind() == ColumnType.Kind.VARCHAR
                  ? type.size() % ColumnType.MAX_TEXT_BYTES
                  : type.scale());
      if (hasDigits || code == TOPIC) {
        writer.u8(hasDigits ? type.size() : field.level());
      }
      if (!field.path().isEmpty()) {
        WireWriter path = new WireWriter();
        field.path().forEach(path::text8);
        writer.bytes16(path.toByteArray());
      }
    }
    return writer;
  }

  static List<Field> read(WireReader reader) throws FormatException {
    try {
      return reader.list(reader.u8(), () -> readOne(reader));
    } catch (IllegalArgumentException e) {
      throw reader.malformed("a column's name or type is not valid");
    }
  }

  private static Field readOne(WireReader reader) throws FormatException {
    String name = reader.text8();
    int flagged = reader.u8();
    int code = flagged & ~(ColumnCodes.NULLABLE | HAS_PATH);
    int parameter = reader.u8();
    return switch (code) {
      case SOURCE -> Field.SOURCE;
      case TOPIC -> Field.topic(reader.u8(), textSize(parameter));
      case SENT_AT -> Field.SENT_AT;
      case ORDINAL -> Field.ORDINAL;
      default ->
          Field.member(
              new Column(
                  name,
                  code == DECIMAL_WITH_DIGITS
                      ? ColumnType.decimal(reader.u8(), parameter)
                      : type(code, parameter)),
              (flagged & ColumnCodes.NULLABLE) != 0,
              (flagged & HAS_PATH) == 0 ? List.of() : path(reader.bytes16()));
    };
  }

  private static ColumnType type(int code, int parameter) {
    ColumnType.Kind kind =
        Arrays.stream(ColumnType.Kind.values())
            .filter(each -> ColumnCodes.of(each) == code)
            .findAny()
            .orElseThrow(IllegalArgumentException::new);
    return switch (kind) {
      case DECIMAL -> ColumnType.decimal(ColumnType.MAX_DIGITS, parameter);
      case VARCHAR -> ColumnType.varchar(textSize(parameter));
      default -> new ColumnType(kind, parameter, 0);
    };
  }

  private static int textSize(int parameter) {
    return parameter == 0 ? ColumnType.MAX_TEXT_BYTES : parameter;
  }

  private static List<String> path(byte[] encoded) throws FormatException {
    WireReader reader = new WireReader(encoded, "manifest");
    List<String> members = new ArrayList<>();
    while (reader.remaining() > 0) {
      members.add(reader.text8());
    }
    return members;
  }
}
