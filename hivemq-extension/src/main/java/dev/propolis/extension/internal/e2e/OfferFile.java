package dev.propolis.extension.internal.e2e;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a queue's offers across a restart, for the subscribers that are away and cannot make new
 * ones.
 */
final class OfferFile {
  private static final Logger LOG = LoggerFactory.getLogger(OfferFile.class);
  private static final String FIRST_LINE = "propolis offers 1";

  private final StateFile file;
  private final OfferQueue queue;
  private long savedRevision;

  OfferFile(StateFile file, OfferQueue queue) {
    this.file = file;
    this.queue = queue;
  }

  /** Publishers verify each offer themselves, so a damaged file costs only offers. */
  synchronized void load() {
    try {
      List<String> lines = file.read().orElse(FIRST_LINE).lines().toList();
      if (lines.isEmpty() || !lines.get(0).equals(FIRST_LINE)) {
        throw new FormatException("its version is unknown");
      }
      for (String line : lines.subList(1, lines.size())) {
        WireReader reader = new WireReader(Base64Url.decode(line, "line"), "line");
        QueuedOffer queued =
            new QueuedOffer(
                Offer.parse(reader.bytes16()), reader.text8(), reader.u64(), reader.text16());
        reader.end();
        queue.put(queued);
      }
    } catch (IOException | FormatException | RefusedException e) {
      LOG.warn(
          "Propolis cannot read all of {}: {}. Absent e2e subscribers may miss messages",
          file.path(),
          Causes.describe(e));
    }
    savedRevision = queue.revision();
  }

  synchronized void saveIfChanged() {
    long revision = queue.revision();
    if (revision == savedRevision) {
      return;
    }
    StringBuilder text = new StringBuilder(FIRST_LINE).append('\n');
    for (QueuedOffer each : queue.live()) {
      text.append(
              Base64Url.encode(
                  new WireWriter()
                      .bytes16(each.offer().toByteArray())
                      .text8(each.owner())
                      .u64(each.tokenRevision())
                      .text16(each.tokenId())
                      .toByteArray()))
          .append('\n');
    }
    if (file.tryReplace(text.toString())) {
      savedRevision = revision;
    }
  }
}
