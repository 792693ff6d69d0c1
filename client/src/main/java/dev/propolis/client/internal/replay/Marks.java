package dev.propolis.client.internal.replay;

import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** All that a subscriber remembers of the protected messages that it has had. Not thread-safe. */
public final class Marks {
  /** Of runs on topics, and of topics. Each publisher has its own, and crowds out no other's. */
  private static final int MAX_PER_ORIGIN = 10_000;

  private final SequenceMarks sequences = new SequenceMarks(MAX_PER_ORIGIN);
  private final Map<String, Map<String, TopicMarks>> origins = new HashMap<>();

  public Verdict record(Arrival arrival) {
    Provenance message = arrival.provenance();
    String key = arrival.topicKey();
    TopicMarks topic = on(message.origin(), key);
    boolean superseded = topic.isSuperseded(message);
    boolean late = superseded || topic.isOfAnEarlierRun(message);
    topic.record(message, !sequences.knowsRunOf(key, message));
    // A retained copy repeats a message by design, so its number is no mark.
    if (arrival.retainedCopy()) {
      return new Verdict(superseded ? Order.SUPERSEDED : Order.NEXT, 0);
    }
    Verdict inItsRun = sequences.record(key, message, arrival.firstSequence());
    return late && (inItsRun.order() == Order.NEXT || inItsRun.order() == Order.AFTER_GAP)
        ? new Verdict(Order.LATE, inItsRun.missing())
        : inItsRun;
  }

  public boolean isNextInItsRun(Arrival arrival) {
    return sequences.isNext(arrival.topicKey(), arrival.provenance());
  }

  /**
   * Whether it is later than each retained message that has come from its publisher on its topic.
   */
  public boolean isNewestRetained(Arrival arrival) {
    return on(arrival.provenance().origin(), arrival.topicKey())
        .isNewestRetained(arrival.provenance());
  }

  void write(WireWriter writer) {
    sequences.write(writer);
    writer.u32(origins.size());
    origins.forEach(
        (origin, topics) -> {
          writer.text8(origin).u32(topics.size());
          topics.forEach((topic, marks) -> marks.write(writer.text16(topic)));
        });
  }

  void read(WireReader reader) throws FormatException {
    sequences.read(reader);
    for (int names = reader.u31(); names > 0; names--) {
      String origin = reader.text8();
      for (int topics = reader.u31(); topics > 0; topics--) {
        on(origin, reader.text16()).read(reader);
      }
    }
  }

  private TopicMarks on(String origin, String topic) {
    Map<String, TopicMarks> topics =
        origins.computeIfAbsent(origin, first -> new LinkedHashMap<>(2, 0.75f, true));
    TopicMarks marks = topics.computeIfAbsent(topic, first -> new TopicMarks());
    if (topics.size() > MAX_PER_ORIGIN) {
      topics.remove(topics.keySet().iterator().next());
    }
    return marks;
  }
}
