package dev.propolis.protocol.internal.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.util.Optional;

/** What an enrolment code says of its server. The whole code is the bearer token. */
public record EnrolmentCode(HttpsUrl url, KeyHash key) {
  private static final String VERSION = "p1";
  private static final int SECRET_LENGTH = 43;

  /** Returns what goes before a code's secret. */
  public String prefix() {
    return String.join(
        ".", VERSION, Base64Url.encode(url.toString().getBytes(UTF_8)), key.toString(), "");
  }

  /** Returns nothing for a code that is a secret alone, as servers used to issue. */
  public static Optional<EnrolmentCode> parse(String code) throws FormatException {
    String[] parts = code.split("\\.", -1);
    if (parts.length == 1) {
      return Optional.empty();
    } else if (!parts[0].equals(VERSION)) {
      throw new FormatException(
          "it does not start with " + VERSION + ", so it is damaged or for a later release");
    } else if (parts.length != 4 || parts[3].length() != SECRET_LENGTH) {
      throw new FormatException("it is cut short, or runs on");
    }
    return Optional.of(
        new EnrolmentCode(
            HttpsUrl.parse(new String(Base64Url.decode(parts[1], "URL"), UTF_8)),
            KeyHash.parse(parts[2])));
  }
}
