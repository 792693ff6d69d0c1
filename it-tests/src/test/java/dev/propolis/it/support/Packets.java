package dev.propolis.it.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.MessageProperties;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** MQTT 5 packets, byte by byte, for what no client library would send. */
public final class Packets {
  public static final int CONNACK = 2;
  public static final int PUBLISH = 3;
  public static final int PUBACK = 4;
  public static final int PUBREC = 5;
  public static final int PUBCOMP = 7;
  public static final int SUBACK = 9;
  public static final int PINGRESP = 13;
  public static final int DISCONNECT = 14;
  public static final int AUTH = 15;
  public static final int NOT_AUTHORIZED = 0x87;

  /** A packet from the broker. {@code body} has one character for each byte. */
  public record Packet(int type, int flags, String body) {
    public int reasonCode() {
      int index =
          switch (type) {
            case CONNACK -> 1;
            case PUBACK, PUBREC, PUBCOMP -> 2;
            default -> 0;
          };
      return body.length() > index ? body.charAt(index) : 0;
    }

    public void is(int expectedType, int expectedCode, String... contents) {
      assertThat(List.of(type, reasonCode())).as(body).containsExactly(expectedType, expectedCode);
      Stream.of(contents).forEach(content -> assertThat(body).contains(content));
    }

    /** Asserts a 0x87 of this type, with the reason for programs. */
    public void refuses(int expectedType, RefusalReason reason) {
      assertThat(type).as(body).isEqualTo(expectedType);
      assertThat(expectedType == SUBACK ? tail(1)[0] & 0xFF : reasonCode())
          .as(body)
          .isEqualTo(NOT_AUTHORIZED);
      assertThat(body)
          .contains(new String(userProperty(RefusalReason.PROPERTY, reason.label()), ISO_8859_1));
    }

    /** Returns the last bytes: a SUBACK's reason codes, or a challenge's nonce. */
    public byte[] tail(int length) {
      return body.substring(body.length() - length).getBytes(ISO_8859_1);
    }
  }

  /** A Will at QoS 1. */
  public record Will(String topic, ByteBuffer payload, ByteBuffer properties, boolean retain) {
    public Will(String topic, byte[] payload, byte[] properties) {
      this(topic, ByteBuffer.wrap(payload), ByteBuffer.wrap(properties), false);
    }

    public Will retained() {
      return new Will(topic, payload, properties, true);
    }
  }

  private Packets() {}

  public static byte[] authentication(String method, byte[] data) {
    return new WireWriter().u8(0x15).text16(method).u8(0x16).bytes16(data).toByteArray();
  }

  public static byte[] userProperty(String name, String value) {
    return new WireWriter().u8(0x26).text16(name).text16(value).toByteArray();
  }

  public static byte[] connect(String clientId, byte[] properties, Will will) {
    return connect(clientId, false, properties, will);
  }

  /**
   * With {@code resume} the session is continued, and lasts for an hour. {@code login} is a User
   * Name and a Password.
   */
  public static byte[] connect(
      String clientId, boolean resume, byte[] properties, Will will, String... login) {
    int willFlags = will == null ? 0 : will.retain() ? 0x2C : 0x0C;
    byte[] expiry = resume ? new byte[] {0x11, 0, 0, 0x0E, 0x10} : new byte[0];
    WireWriter body =
        new WireWriter()
            .text16("MQTT")
            .u8(5)
            .u8((resume ? 0 : 0x02) | willFlags | (login.length == 0 ? 0 : 0xC0))
            .u16(0)
            .bytes(sized(concat(expiry, properties)))
            .text16(clientId);
    if (will != null) {
      body.bytes(sized(Bytes.remainingIn(will.properties())))
          .text16(will.topic())
          .bytes16(Bytes.remainingIn(will.payload()));
    }
    Stream.of(login).forEach(body::text16);
    return packet(0x10, body);
  }

  public static byte[] auth(int reasonCode, byte[] data) {
    return packet(0xF0, new WireWriter().u8(reasonCode).bytes(sized(authentication("ace", data))));
  }

  /** {@code flags} are the fixed header's: 8 for a duplicate, twice the QoS, and 1 to retain. */
  public static byte[] publish(int flags, String topic, byte[] properties, byte[] payload) {
    WireWriter body = new WireWriter().text16(topic);
    if ((flags & 6) != 0) {
      body.u16(1);
    }
    return packet(0x30 | flags, body.bytes(sized(properties)).bytes(payload));
  }

  public static byte[] subscribe(String... filters) {
    return subscribe(1, filters);
  }

  /** {@code options} are the QoS, and 8 to retain as published. */
  public static byte[] subscribe(int options, String... filters) {
    WireWriter body = new WireWriter().u16(1).u8(0);
    Stream.of(filters).forEach(filter -> body.text16(filter).u8(options));
    return packet(0x82, body);
  }

  public static byte[] packet(int firstByte, WireWriter body) {
    return new WireWriter().u8(firstByte).bytes(sized(body.toByteArray())).toByteArray();
  }

  public static byte[] concat(byte[]... parts) {
    WireWriter all = new WireWriter();
    Stream.of(parts).forEach(all::bytes);
    return all.toByteArray();
  }

  private static byte[] sized(byte[] content) {
    WireWriter writer = new WireWriter();
    int left = content.length;
    for (; left > 0x7F; left >>= 7) {
      writer.u8((left & 0x7F) | 0x80);
    }
    return writer.u8(left).bytes(content).toByteArray();
  }

  /** Returns a payload as a protected topic carries it, without properties. */
  public static Content content(byte[] payload) {
    try {
      return Content.of(MessageProperties.NONE, payload);
    } catch (FormatException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** Returns a body with this payload, as any reader can make one under the key in a ticket. */
  public static byte[] body(byte[] ticket, byte[] payload) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        Cipher.ENCRYPT_MODE,
        new SecretKeySpec(ticket, 0, 16, "AES"),
        new GCMParameterSpec(128, new byte[12]));
    return cipher.doFinal(content(payload).encode());
  }
}
