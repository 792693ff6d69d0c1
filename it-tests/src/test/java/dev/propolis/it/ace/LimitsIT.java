package dev.propolis.it.ace;

import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.PUBACK;
import static dev.propolis.it.support.Packets.PUBREC;
import static dev.propolis.it.support.Packets.SUBACK;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedStack.class)
class LimitsIT {
  private static final byte[] NONE = new byte[0];

  @Test
  void ruleHoldsBackQosAndRetainOfMessagesAndWills(TestStack stack) throws Exception {
    Principal sensor = stack.add("lim-sensor");
    sensor.rule("allow", "pub", "lim/#", "max_qos", 1, "retain", false);
    try (RawClient raw = sensor.connectRaw();
        RawClient withWill = new RawClient(stack)) {
      raw.publishes("lim/a", "fine", false);
      raw.exchange(Packets.publish(3, "lim/a", NONE, NONE))
          .refuses(PUBACK, RefusalReason.OVER_LIMIT);
      raw.exchange(Packets.publish(4, "lim/a", NONE, NONE))
          .refuses(PUBREC, RefusalReason.OVER_LIMIT);
      withWill
          .connect(
              "lim-sensor", sensor.token(), NONE, new Packets.Will("lim/a", NONE, NONE).retained())
          .refuses(CONNACK, RefusalReason.OVER_LIMIT);
    }
  }

  @Test
  void ruleNamesTheShareGroupsThatASubscriberMayJoin(TestStack stack) throws Exception {
    Principal worker = stack.add("lim-worker");
    worker.rule("allow", "sub", "a/#", "max_qos", 1, "share_groups", List.of("g"));
    try (RawClient raw = worker.connectRaw().subscribed("$share/g/a/b")) {
      raw.exchange(Packets.subscribe("$share/h/a/b")).refuses(SUBACK, RefusalReason.OVER_LIMIT);
      raw.exchange(Packets.subscribe("$share/g//a/b")).refuses(SUBACK, RefusalReason.OUT_OF_SCOPE);
      raw.exchange(Packets.subscribe(2, "a/b")).refuses(SUBACK, RefusalReason.OVER_LIMIT);
    }
  }

  @Test
  void oneBedsWildcardIsNotEveryones(TestStack stack) throws Exception {
    try (RawClient raw = stack.add("lim-ward", "ward/3/+/hr").connectRaw()) {
      byte no = (byte) Packets.NOT_AUTHORIZED;

      assertThat(
              raw.exchange(Packets.subscribe("ward/+/+/hr", "ward/3/bed1/hr", "ward/3/#")).tail(3))
          .containsExactly(no, 1, no);
    }
  }

  @Test
  void forbiddenPublishIsInTheAuditLogAtEveryQosAsText(TestStack stack) throws Exception {
    try (RawClient raw = stack.add("lim-audit").connectRaw()) {
      raw.exchange(Packets.publish(4, "no/2", NONE, utf8("the payload")));
      raw.exchange(Packets.publish(2, "no/1\",\"x\":\"", NONE, utf8("the payload")));
      raw.exchange(Packets.publish(0, "no/0", NONE, utf8("the payload")));
    }
    List<Object> topics = new ArrayList<>();
    for (String line : Files.readAllLines(stack.dir.resolve("logs/audit.jsonl"))) {
      Map<String, Object> entry = JSONObjectUtils.parse(line);
      if (entry.get("client_id").equals("lim-audit:raw")
          && "out_of_scope".equals(entry.get("reason"))) {
        topics.add(entry.get("topic"));
        assertThat(line).doesNotContain("the payload");
      }
    }
    assertThat(topics).containsExactly("no/2", "no/1\",\"x\":\"", "no/0");
  }
}
