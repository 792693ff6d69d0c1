package dev.propolis.as.internal.activity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.ActivityApi.RefusalSource;
import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.util.Arrays;

/**
 * A refusal on its way into the table. A text that does not apply is empty.
 *
 * @param client a registered name, never one that a caller has made up
 * @param what its own {@code client} does not count
 */
record NotedRefusal(
    RefusalSource source, String audience, String client, String address, ReportedRefusal what) {
  private static final int ID_BYTES = 18;

  /** Returns whose room it takes. No audience has a space. */
  String reporter() {
    return source == RefusalSource.BROKER ? audience : "the " + AdminJson.label(source);
  }

  /** Is the same for a repeat. No member has a line break. */
  String id() {
    String key =
        String.join(
            "\n",
            reporter(),
            audience,
            client,
            isClaimedAtConnect() ? "" : what.clientId(),
            what.event(),
            what.topic(),
            what.reason());
    return Base64Url.encode(Arrays.copyOf(Sha256.of(key.getBytes(UTF_8)), ID_BYTES));
  }

  /**
   * Anyone can try identifiers that start with a client's name. If each made a row, they would push
   * that client's real refusals out.
   */
  private boolean isClaimedAtConnect() {
    return !client.isEmpty() && what.event().equals("connect_refused");
  }

  /** Returns this refusal, with the count of an earlier one added. */
  NotedRefusal after(NotedRefusal earlier) {
    return new NotedRefusal(
        source,
        audience,
        client,
        address,
        new ReportedRefusal(
            what.event(),
            client,
            what.clientId(),
            what.topic(),
            what.reason(),
            what.cause(),
            (int) Math.min((long) what.count() + earlier.what.count(), Integer.MAX_VALUE),
            what.at()));
  }
}
