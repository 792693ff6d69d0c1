package dev.propolis.client.internal.replay;

import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What has come from one publisher on one topic, over all of its runs. */
final class TopicMarks {

  /** The first message that came from the run which began last. */
  private @Nullable Provenance latestRun;

  private @Nullable Provenance retained;
  private @Nullable Provenance retainedWill;

  boolean isSuperseded(Provenance message) {
    return precedes(message, retained) || precedes(message, retainedWill);
  }

  boolean isNewestRetained(Provenance message) {
    return !isSuperseded(message) && !message.equals(retained) && !message.equals(retainedWill);
  }

  /** Two runs under one name can overlap, and neither is late for that. */
  boolean isOfAnEarlierRun(Provenance message) {
    return latestRun != null
        && !message.run().equals(latestRun.run())
        && precedes(message, latestRun);
  }

  void record(Provenance message, boolean runIsNew) {
    if (latestRun == null
        || (runIsNew
            && message.sentAt().isAfter(latestRun.sentAt())
            && !message.run().equals(latestRun.run()))) {
      latestRun = message;
    }
    if (message.retain() && message.will() && !precedes(message, retainedWill)) {
      retainedWill = message;
    } else if (message.retain() && !message.will() && !precedes(message, retained)) {
      retained = message;
    }
  }

  void write(WireWriter writer) {
    for (Provenance each : Arrays.asList(latestRun, retained, retainedWill)) {
      writer.u8(each == null ? 0 : 1);
      if (each != null) {
        each.write(writer);
      }
    }
  }

  void read(WireReader reader) throws FormatException {
    latestRun = readIfAny(reader);
    retained = readIfAny(reader);
    retainedWill = readIfAny(reader);
  }

  private static @Nullable Provenance readIfAny(WireReader reader) throws FormatException {
    return reader.u8() == 0 ? null : Provenance.read(reader);
  }

  private static boolean precedes(Provenance message, @Nullable Provenance seen) {
    if (seen == null) {
      return false;
    }
    boolean sameRun = message.run().equals(seen.run());
    if (sameRun && message.will() == seen.will()) {
      return message.sequence() < seen.sequence();
    }
    // A Will is sealed before its connection's messages, and published after them. In version 1 of
    // the envelope it has the number 0, and does not name their run.
    boolean mayEndItsConnection =
        message.will() && !seen.will() && (sameRun || message.sequence() == 0);
    return !mayEndItsConnection && message.sentAt().isBefore(seen.sentAt());
  }
}
