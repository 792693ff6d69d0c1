package dev.propolis.it.feed;

import static dev.propolis.it.support.Collector.retainedAt;
import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.it.client.ShortTokenStack;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.TestStack;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Retained messages, once the tokens that they were published under have expired. */
@ExtendWith(ShortTokenStack.class)
class RetainedStateWithShortTokens {
  private static Message retained(String topic, String text) {
    return Message.builder(topic).payload(utf8(text)).retain(true).build();
  }

  private static void outliveTokens() {
    Instant end = Instant.now().plus(ShortTokenStack.LIFETIME);
    await().atMost(Program.PATIENCE).until(() -> Instant.now().isAfter(end));
  }

  @Test
  void lateSubscriberSeesTheStateOfARenewingDeviceAndThenItsWill(TestStack stack) throws Exception {
    String plain = "rs/state";
    String sealed = "sealed/rs/state";
    Principal device = stack.add("rs-device", plain, sealed);
    Principal late = stack.add("rs-late", plain, sealed);
    try (PropolisClient first =
            Principal.connect(
                device
                    .builder()
                    .clientIdSuffix("plain")
                    .automaticReconnect(false)
                    .will(retained(plain, "offline")));
        PropolisClient second =
            Principal.connect(
                device
                    .builder()
                    .clientIdSuffix("sealed")
                    .automaticReconnect(false)
                    .will(retained(sealed, "offline")))) {
      first.publish(retained(plain, "online"));
      second.publish(retained(sealed, "online"));
      outliveTokens();

      try (PropolisClient reader = late.connect()) {
        assertThat(retainedAt(reader, plain, 1)).containsExactly("online");
        assertThat(retainedAt(reader, sealed, 1)).containsExactly("online");
      }
      // A connection that is taken over ends without DISCONNECT, so its Will is published.
      for (String clientId : List.of("rs-device:plain", "rs-device:sealed")) {
        new RawClient(stack).admitted(clientId, device.token()).disconnect();
      }
      for (String topic : List.of(plain, sealed)) {
        await()
            .atMost(Program.PATIENCE)
            .pollInSameThread()
            .untilAsserted(
                () -> {
                  try (PropolisClient reader = late.connect()) {
                    assertThat(retainedAt(reader, topic, 1)).containsExactly("offline");
                  }
                });
      }
    }
  }

  @Test
  void whatEndsARetainedMessageIsRememberedBeyondItsToken(TestStack stack) throws Exception {
    stack.api("PUT", "/retention", "filter", "rs/ends/setting", "outlives_token", false);
    Principal author = stack.add("rs-author", "rs/ends/#");
    retain(author, "rs/ends/never");
    retain(author, "rs/ends/setting");
    author.post("/revoke", "token=" + retain(author, "rs/ends/revoked").jwt());
    Principal.Token revokedLate = retain(author, "rs/ends/revoked-late");
    retain(stack.add("rs-reset", "rs/ends/#"), "rs/ends/reset");
    stack.api("POST", "/clients/rs-reset/secret");
    Principal guest = stack.add("rs-guest");
    Instant ruleEnd = Instant.now().plus(ShortTokenStack.LIFETIME).plusSeconds(5);
    guest.rule("allow", "pub", "rs/ends/rule", "expires_at", ruleEnd.toString());
    retain(guest, "rs/ends/rule");
    await().atMost(Program.PATIENCE).until(() -> Instant.now().isAfter(ruleEnd));
    author.post("/revoke", "token=" + revokedLate.jwt());
    stack.awaitFeed();

    try (PropolisClient reader = author.connect()) {
      assertThat(retainedAt(reader, "rs/ends/never", 1)).containsExactly("state");
      for (String cause : List.of("setting", "revoked", "revoked-late", "reset", "rule")) {
        assertThat(retainedAt(reader, "rs/ends/" + cause, 0)).as(cause).isEmpty();
      }
    }
  }

  private static Principal.Token retain(Principal author, String topic) throws Exception {
    Principal.Token token = author.token();
    try (RawClient raw = new RawClient(author.stack()).admitted(author.name() + ":raw", token)) {
      raw.publishes(topic, "state", true);
    }
    return token;
  }
}
