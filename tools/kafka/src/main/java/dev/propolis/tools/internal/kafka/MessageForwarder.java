package dev.propolis.tools.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.client.Message;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.tools.internal.bridge.Filters;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns one broker's opened messages into records. */
final class MessageForwarder implements Consumer<ReceivedMessage> {
  private final String broker;
  private final List<TopicFilter> filters;
  private final KafkaSink sink;
  private final String kafkaTopic;
  private @Nullable ReceivedMessage last;

  MessageForwarder(String broker, List<TopicFilter> filters, KafkaSink sink, String kafkaTopic) {
    this.broker = broker;
    this.filters = filters;
    this.sink = sink;
    this.kafkaTopic = kafkaTopic;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Overlapping filters get the very same message.
  public void accept(ReceivedMessage received) {
    if (received != last
        && Filters.match(filters, received.topic())
        && Filters.isProtected(received)) {
      last = received;
      forward(received);
    }
  }

  /** Kafka refuses a record above 1 MiB by default, which would stop the bridge at that message. */
  private void forward(ReceivedMessage received) {
    byte[] payload = received.payload();
    int size = sink.maxValueSize;
    int parts = Math.max(1, 1 + (payload.length - 1) / size);
    for (int part = 1; part <= parts; part++) {
      List<Map.Entry<String, byte[]>> headers = headersOf(received);
      String key = received.id().orElseThrow();
      if (parts > 1) {
        String place = part + "/" + parts;
        key += "#" + place;
        headers.add(Map.entry("propolis.part", place.getBytes(UTF_8)));
      }
      byte[] value =
          Arrays.copyOfRange(payload, (part - 1) * size, Math.min(payload.length, part * size));
      received.acknowledgeAfter(sink.send(kafkaTopic, received.topic(), key, value, headers));
    }
  }

  private List<Map.Entry<String, byte[]>> headersOf(ReceivedMessage received) {
    Message message = received.message();
    List<Map.Entry<String, byte[]>> headers = new ArrayList<>();
    BiConsumer<String, Object> add =
        (name, value) -> headers.add(Map.entry(name, value.toString().getBytes(UTF_8)));
    add.accept("propolis.broker", broker);
    add.accept("propolis.origin", received.origin().orElseThrow());
    add.accept("propolis.protection", received.protection().label());
    add.accept("propolis.sent-at", received.sentAt().orElseThrow());
    add.accept("mqtt.topic", message.topic());
    add.accept("mqtt.retained", message.retain());
    add.accept("mqtt.will", received.isWill());
    message.contentType().ifPresent(type -> add.accept("mqtt.content-type", type));
    message.responseTopic().ifPresent(topic -> add.accept("mqtt.response-topic", topic));
    message
        .correlationData()
        .ifPresent(data -> headers.add(Map.entry("mqtt.correlation-data", data)));
    // The prefix keeps a publisher from setting a header that consumers trust.
    message
        .userProperties()
        .forEach(property -> add.accept("mqtt.user." + property.getKey(), property.getValue()));
    return headers;
  }
}
