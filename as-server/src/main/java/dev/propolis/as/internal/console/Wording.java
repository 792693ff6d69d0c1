package dev.propolis.as.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.ActivityApi;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.adminapi.internal.TopicApi.LossReason;
import dev.propolis.adminapi.internal.TopicApi.PlacedQuery;
import dev.propolis.adminapi.internal.TopicApi.Warnings;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Limits;
import dev.propolis.protocol.internal.wire.Printable;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** Puts values into words. Templates know it as {@code words}. */
final class Wording {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  public String time(Instant time) {
    return TIME.format(time);
  }

  public String timeOr(Optional<Instant> time, String otherwise) {
    return time.map(this::time).orElse(otherwise);
  }

  public String count(long number) {
    return String.format(Locale.ENGLISH, "%,d", number);
  }

  /** Says how long it is until a time, roughly. */
  public String left(Instant now, Instant end) {
    Duration left = Duration.between(now, end);
    if (left.toDays() >= 2) {
      return "In " + count(left.toDays()) + " days";
    } else if (left.toHours() >= 2) {
      return "In " + left.toHours() + " hours";
    }
    return now.isBefore(end) ? "Within 2 hours" : "Expired";
  }

  /** Returns the class of the badge for an end. */
  public String urgency(Instant now, Instant end) {
    return !now.isBefore(end)
        ? "bad"
        : now.plus(ActivityApi.WARNING_PERIOD).isAfter(end) ? "warn" : "";
  }

  /** Makes a phrase start a sentence. */
  public String capitalized(Object phrase) {
    String text = phrase.toString();
    return text.substring(0, 1).toUpperCase(Locale.ROOT) + text.substring(1);
  }

  public long lineCount(String text) {
    return text.lines().count();
  }

  public String list(Collection<?> items) {
    return items.stream().map(this::visible).collect(Collectors.joining(", "));
  }

  /** Spells out the characters that would hide in a text or reorder it. */
  public String visible(Object text) {
    return Printable.whole(text.toString());
  }

  public String linkTo(Subject subject) {
    return "/console/" + subject.kind().plural() + "/" + encoded(subject.name());
  }

  public String encoded(Object text) {
    // In a path, a plus would stay one.
    return URLEncoder.encode(text.toString(), UTF_8).replace("+", "%20");
  }

  public String limits(Limits limits) {
    List<String> parts = new ArrayList<>();
    if (limits.maxQos() < Limits.HIGHEST_QOS) {
      parts.add("QoS up to " + limits.maxQos());
    }
    if (!limits.retain()) {
      parts.add("not retained");
    }
    limits
        .shareGroups()
        .ifPresent(
            groups ->
                parts.add(groups.isEmpty() ? "not shared" : "shared only in " + list(groups)));
    return String.join("; ", parts);
  }

  public String loss(LossReason reason) {
    return switch (reason) {
      case NO_GRANT -> "It uses a stock MQTT client";
      case NO_RELAY -> "Its broker has no relay enrolled";
      case OLD_MQTT -> "It speaks MQTT 3.1.1, and sealed topics need MQTT 5";
      case DEVELOPMENT_TEE ->
          "Its broker has a development TEE, and it lacks tee.accept-development=true";
      case MAYBE_DEVELOPMENT_TEE ->
          "Unknown: its broker has a development TEE, so it needs tee.accept-development=true";
      case NO_TOKEN_YET -> "Unknown: it has never taken a token";
    };
  }

  /** Returns a sentence for each thing that a change to this level does besides. */
  List<String> warnings(Warnings warnings, ProtectionLevel level) {
    List<String> sentences = new ArrayList<>();
    if (warnings.weakensE2e()) {
      sentences.add(
          "This weakens end-to-end protection: "
              + switch (level) {
                case PLAIN -> "the broker's host can read the messages.";
                case SEALED -> "the broker's TEE can read the messages.";
                case E2E ->
                    "a subscriber and the broker together can forge messages for the others.";
              });
    }
    for (PlacedQuery query : warnings.stopsQueries().orElse(List.of())) {
      sentences.add(
          "This stops the query "
              + query.name()
              + " on "
              + query.audience()
              + ", whose topics must be sealed.");
    }
    return sentences;
  }

  String olderGrants(Optional<Instant> expiry) {
    return expiry
        .map(
            time ->
                " Any right that this takes away ends at once, though a hostile host can hold that off until "
                    + time(time)
                    + ".")
        .orElse("");
  }
}
