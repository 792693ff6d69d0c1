package dev.propolis.client.internal.queries;

import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.stream.StreamPosition;
import java.time.Instant;
import java.util.List;

/** What the first attempt has given a message on a topic that queries read. Later ones keep it. */
public final class Placement {
  /** A new token can put the clock back a little. The relay refuses a message from far ahead. */
  static final long MOST_LEAD = 5000;

  private final byte[] positions;
  private final int room;
  private final long madeAt;

  Placement(List<StreamPosition> positions, int room) {
    this.positions = StreamPosition.encode(positions);
    this.room = room;
    madeAt = positions.stream().mapToLong(StreamPosition::madeAt).max().orElseThrow();
  }

  public Content addTo(Content content) {
    return content.withPositions(positions, room);
  }

  /** Returns the envelope's time. A query holds the positions' times against it. */
  public Instant sendTime(Instant now) {
    long lead = madeAt - now.toEpochMilli();
    return lead > 0 ? now.plusMillis(Math.min(lead, MOST_LEAD)) : now;
  }
}
