package dev.propolis.protocol.internal.sealed;

import dev.propolis.protocol.internal.policy.Topics;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The MQTT properties that belong to the application.
 *
 * @param utf8Payload the Payload Format Indicator
 */
public record MessageProperties(
    boolean utf8Payload,
    @Nullable String contentType,
    @Nullable String responseTopic,
    @Nullable Bytes correlationData,
    List<Map.Entry<String, String>> userProperties) {
  public static final MessageProperties NONE =
      new MessageProperties(false, null, null, null, List.of());

  // MQTT 5 section 2.2.2.2.
  private static final int PAYLOAD_FORMAT = 0x01;
  private static final int CONTENT_TYPE = 0x03;
  private static final int RESPONSE_TOPIC = 0x08;
  private static final int CORRELATION_DATA = 0x09;
  private static final int USER_PROPERTY = 0x26;

  public MessageProperties {
    userProperties = List.copyOf(userProperties);
  }

  byte[] encode() {
    WireWriter writer = new WireWriter();
    if (utf8Payload) {
      writer.u8(PAYLOAD_FORMAT).u8(1);
    }
    if (contentType != null) {
      writer.u8(CONTENT_TYPE).text16(contentType);
    }
    if (responseTopic != null) {
      writer.u8(RESPONSE_TOPIC).text16(responseTopic);
    }
    if (correlationData != null) {
      writer.u8(CORRELATION_DATA).bytes16(correlationData.toByteArray());
    }
    userProperties.forEach(
        entry -> writer.u8(USER_PROPERTY).text16(entry.getKey()).text16(entry.getValue()));
    return writer.toByteArray();
  }

  static MessageProperties parse(byte[] encoded) throws FormatException {
    WireReader reader = new WireReader(encoded, "message properties");
    boolean utf8Payload = false;
    String contentType = null;
    String responseTopic = null;
    Bytes correlationData = null;
    List<Map.Entry<String, String>> userProperties = new ArrayList<>();
    while (reader.remaining() > 0) {
      int id = reader.u8();
      if (id == PAYLOAD_FORMAT && !utf8Payload && reader.u8() == 1) {
        utf8Payload = true;
      } else if (id == CONTENT_TYPE && contentType == null) {
        contentType = reader.text16();
      } else if (id == RESPONSE_TOPIC && responseTopic == null) {
        responseTopic = Topics.check(reader.text16());
      } else if (id == CORRELATION_DATA && correlationData == null) {
        correlationData = Bytes.copyOf(reader.bytes16());
      } else if (id == USER_PROPERTY) {
        userProperties.add(Map.entry(reader.text16(), reader.text16()));
      } else {
        throw reader.malformed("a property is unknown or repeated");
      }
    }
    return new MessageProperties(
        utf8Payload, contentType, responseTopic, correlationData, userProperties);
  }

  /** Properties can be as private as the payload, so this shows none of them. */
  @Override
  public String toString() {
    return "MessageProperties[redacted]";
  }
}
