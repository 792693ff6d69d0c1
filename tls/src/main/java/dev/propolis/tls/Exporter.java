package dev.propolis.tls;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.bouncycastle.tls.TlsContext;
import org.jspecify.annotations.Nullable;

/**
 * Names keying material that both ends of one TLS connection can derive, and nobody else (RFC 5705,
 * RFC 8446 section 7.5). Immutable; it holds no secret.
 *
 * <p>An empty context and no context give the same value on TLS 1.3 but different ones on TLS 1.2,
 * so use the form that your protocol specifies.
 */
public final class Exporter {
  /** RFC 8446 section 7.1: 255 bytes, less the prefix "tls13 ". */
  private static final int MAX_LABEL_LENGTH = 249;

  /** RFC 5705 section 4: the context's length is a uint16. */
  private static final int MAX_CONTEXT_LENGTH = 0xFFFF;

  /** RFC 5869 section 2.3: 255 blocks of SHA-256, the shortest hash of any suite. */
  private static final int MAX_LENGTH = 255 * 32;

  /** The labels that TLS 1.2 feeds to the same PRF (RFC 5705 section 6, RFC 7627 section 4). */
  private static final List<String> RESERVED_LABELS =
      List.of(
          "client finished",
          "server finished",
          "master secret",
          "extended master secret",
          "key expansion");

  private final String label;
  private final byte @Nullable [] context;
  private final int length;

  private Exporter(String label, byte @Nullable [] context, int length) {
    checkLabel(label);
    if (context != null && context.length > MAX_CONTEXT_LENGTH) {
      throw new IllegalArgumentException(
          "An exporter context has at most " + MAX_CONTEXT_LENGTH + " bytes");
    }
    if (length < 1 || length > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "An exporter gives 1 to " + MAX_LENGTH + " bytes, not " + length);
    }
    this.label = label;
    this.context = context;
    this.length = length;
  }

  /**
   * An exporter with a context, which may be empty.
   *
   * @param label 1 to 249 printable ASCII characters, and none that TLS itself uses
   * @param context at most 65,535 bytes; it is copied
   * @param length how many bytes to export, from 1 to 8,160
   * @throws IllegalArgumentException if an argument is outside these bounds
   */
  public static Exporter of(String label, byte[] context, int length) {
    return new Exporter(label, context.clone(), length);
  }

  /** An exporter with no context. The bounds are those of {@link #of}. */
  public static Exporter withoutContext(String label, int length) {
    return new Exporter(label, null, length);
  }

  public String label() {
    return label;
  }

  /** The length of the exported value, in bytes. */
  public int length() {
    return length;
  }

  byte[] derive(TlsContext secrets) {
    return secrets.exportKeyingMaterial(label, context, length);
  }

  private static void checkLabel(String label) {
    if (label.isEmpty()
        || label.length() > MAX_LABEL_LENGTH
        || label.chars().anyMatch(c -> c < ' ' || c > '~')) {
      throw new IllegalArgumentException(
          "An exporter label has 1 to " + MAX_LABEL_LENGTH + " printable ASCII characters");
    }
    // RFC 5705 section 6: the PRF joins label and seed with no separator, so prefixes collide too.
    for (String reserved : RESERVED_LABELS) {
      if (label.startsWith(reserved) || reserved.startsWith(label)) {
        throw new IllegalArgumentException(
            "The label \"" + label + "\" collides with \"" + reserved + "\", which TLS reserves");
      }
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Exporter that
        && label.equals(that.label)
        && Arrays.equals(context, that.context)
        && length == that.length;
  }

  @Override
  public int hashCode() {
    return Objects.hash(label, Arrays.hashCode(context), length);
  }

  @Override
  public String toString() {
    String shownContext = context == null ? "no context" : context.length + "-byte context";
    return "Exporter[" + label + ", " + shownContext + ", " + length + " bytes]";
  }
}
