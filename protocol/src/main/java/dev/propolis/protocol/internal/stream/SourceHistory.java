package dev.propolis.protocol.internal.stream;

import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What the authorization server knows of the run before the one that a source begins.
 *
 * @param position where it has stopped, if its past is {@link Past#STOPPED}
 * @param unread whether every query that reads the topic was deployed after it
 */
public record SourceHistory(Past past, Optional<SourcePosition> position, boolean unread) {
  /** The server's routes. */
  public static final String START_PATH = "/source/start";

  public static final String STOP_PATH = "/source/stop";
  public static final String LIVE_PATH = "/source/live";

  /** What has gone before. */
  public enum Past {
    /** The client has never been a source of this stream. */
    NONE,
    /** The server has no record, but cannot rule a run out. */
    UNRECORDED,
    /** A run has begun, and has not said where it stopped. */
    UNFINISHED,
    STOPPED
  }

  public static SourceHistory read(JsonMembers json) throws FormatException {
    Past past;
    try {
      past = Past.valueOf(json.text("past").toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw json.invalid("past");
    }
    return new SourceHistory(
        past,
        past == Past.STOPPED
            ? Optional.of(SourcePosition.parse(Base64Url.decode(json.text("position"), "position")))
            : Optional.empty(),
        json.flag("unread"));
  }

  public Map<String, Object> toJson() {
    Map<String, Object> json =
        new TreeMap<>(Map.of("past", past.name().toLowerCase(Locale.ROOT), "unread", unread));
    position.ifPresent(stop -> json.put("position", Base64Url.encode(stop.toByteArray())));
    return json;
  }
}
