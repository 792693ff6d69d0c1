package dev.propolis.tools.internal.bridge;

import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Decides which messages a bridge passes on. */
public final class Filters {
  private static final int MAX_NOTICES = 100;
  private static final Set<String> SAID = new HashSet<>();

  private Filters() {}

  public static List<TopicFilter> parse(List<String> texts) throws CommandException {
    List<TopicFilter> filters = new ArrayList<>();
    for (String text : texts) {
      try {
        filters.add(TopicFilter.ofSubscription(text));
      } catch (FormatException e) {
        throw new CommandException(
            "the filter " + Printable.of(text) + " is not valid: " + e.getMessage());
      }
    }
    return filters;
  }

  public static boolean match(List<TopicFilter> filters, String topic) {
    return filters.stream().anyMatch(filter -> filter.matches(topic));
  }

  /** The broker can forge a plain message, and beyond the bridge nobody could tell. */
  public static boolean isProtected(ReceivedMessage message) {
    if (message.protection() != ProtectionLevel.PLAIN) {
      return true;
    }
    sayOnce(
        "messages on "
            + Printable.of(message.topic())
            + " are not passed on, since that topic is plain");
    return false;
  }

  /**
   * A retained copy comes again at each start, and the broker can serve any old one at any time. A
   * device would take it for a new command.
   */
  static boolean isLive(ReceivedMessage message) {
    if (!message.message().retain()) {
      return true;
    }
    sayOnce(
        "retained copies on "
            + Printable.of(message.topic())
            + " are not passed on, since a device would take them for new messages");
    return false;
  }

  static synchronized void sayOnce(String notice) {
    if (SAID.size() < MAX_NOTICES && SAID.add(notice)) {
      Notices.say(notice);
    }
  }
}
