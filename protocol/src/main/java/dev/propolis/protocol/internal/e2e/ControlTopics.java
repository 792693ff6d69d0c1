package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.wire.FormatException;
import java.util.regex.Pattern;

/**
 * The topics that carry the handshake. Each ends in a Client Identifier. They do not start with
 * {@code $}, since some brokers let no client publish there.
 */
public final class ControlTopics {
  public static final String PREFIX = "propolis-e2e/";

  /** A subscriber's offer, retained. An empty payload withdraws it. */
  public static final String OFFERS = PREFIX + "offers/";

  public static final String ALL_OFFERS = OFFERS + "+";

  /** An {@link OfferNotice} from the extension, just ahead of the offer that it is about. */
  public static final String NOTICES = PREFIX + "notices/";

  /** The key deliveries for a subscriber. */
  public static final String KEYS = PREFIX + "keys/";

  /**
   * Where a publisher sends a {@link SyncMark}, and gets it back behind the offers; and where a
   * member of a share group sends a {@link RecordReturn}.
   */
  public static final String SYNC = PREFIX + "sync/";

  private static final Pattern CLIENT_ID =
      Pattern.compile("(?=.{1,255}$)[A-Za-z0-9._@%-]+(:[A-Za-z0-9._@%-]+)?");

  private ControlTopics() {}

  public static boolean isControl(String topic) {
    return topic.startsWith(PREFIX);
  }

  /** Whether it is safe as a level of a topic, and in a log. */
  public static boolean isClientId(String clientId) {
    return CLIENT_ID.matcher(clientId).matches();
  }

  static String checkClientId(String clientId) throws FormatException {
    if (!isClientId(clientId)) {
      throw new FormatException(
          "the Client Identifier is not a name, alone or with ':' and a suffix");
    }
    return clientId;
  }
}
