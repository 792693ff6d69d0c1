package dev.propolis.cli.internal.admin;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.adminapi.internal.ActivityApi.BrokerWord;
import dev.propolis.adminapi.internal.ActivityApi.ConnectionPage;
import dev.propolis.adminapi.internal.ActivityApi.ExpiryKind;
import dev.propolis.adminapi.internal.ActivityApi.ExpiryPage;
import dev.propolis.adminapi.internal.ActivityApi.LiveConnection;
import dev.propolis.adminapi.internal.ActivityApi.RecentRefusal;
import dev.propolis.adminapi.internal.ActivityApi.RefusalPage;
import dev.propolis.adminapi.internal.ActivityApi.RefusalSource;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.Activity;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin connections}, {@code refusals} and {@code expiries}. */
final class ActivityCommands {
  private static final int USUAL_LIMIT = 100;

  private ActivityCommands() {}

  /** What the three have in common. */
  static final class Options {
    @Option(names = "--client", paramLabel = "NAME", description = "Only those of this client.")
    String client = "";

    @Option(names = "--broker", paramLabel = "AUDIENCE", description = "Only those of this broker.")
    String broker = "";

    @Option(
        names = "--limit",
        paramLabel = "N",
        description = "At most this many: by default all connections, or 100 of the others.")
    @Nullable Integer limit;

    @Option(
        names = "--after",
        paramLabel = "CURSOR",
        description = "Go on where a listing has ended.")
    String after = "";

    Activity.Selection selection(int usualLimit) {
      return new Activity.Selection(client, broker, after, requireNonNullElse(limit, usualLimit));
    }
  }

  @Command(name = "connections", description = "List who is connected, by the brokers' word.")
  static final class Connections implements Callable<Integer> {
    @ParentCommand AdminCommand admin;
    @Mixin Options options;

    @Override
    public Integer call() throws IOException, CommandException {
      ConnectionPage page =
          admin.api().activity().connections(options.selection(Integer.MAX_VALUE));
      admin.json.list(page.connections(), ActivityCommands::line);
      page.brokers().forEach(ActivityCommands::sayIfIncomplete);
      sayIfMore(page.nextAfter());
      return 0;
    }
  }

  @Command(name = "refusals", description = "List why clients were refused, the latest first.")
  static final class Refusals implements Callable<Integer> {
    @ParentCommand AdminCommand admin;
    @Mixin Options options;

    @Option(
        names = "--source",
        paramLabel = "server|broker|client",
        description = "Only what this party has refused.")
    @Nullable RefusalSource source;

    @Override
    public Integer call() throws IOException, CommandException {
      RefusalPage page = admin.api().activity().refusals(options.selection(USUAL_LIMIT), source);
      admin.json.list(page.refusals(), ActivityCommands::line);
      sayIfMore(page.nextAfter());
      return 0;
    }
  }

  @Command(
      name = "expiries",
      description = "List the certificates, secrets and rules that expire, the soonest first.")
  static final class Expiries implements Callable<Integer> {
    @ParentCommand AdminCommand admin;
    @Mixin Options options;

    @Option(
        names = "--kind",
        paramLabel = "certificate|secret|rule",
        description = "Only those of this kind.")
    @Nullable ExpiryKind kind;

    @Override
    public Integer call() throws IOException, CommandException {
      ExpiryPage page = admin.api().activity().expiries(options.selection(USUAL_LIMIT), kind);
      admin.json.list(page.expiries(), each -> seconds(each.expiresAt()) + " " + each);
      sayIfMore(page.nextAfter());
      return 0;
    }
  }

  static String line(LiveConnection connection) {
    int unlisted = connection.subscriptionCount() - connection.subscriptions().size();
    return Printable.whole(
        "broker %s says: %s since %s, proof %s, %s queued, %s"
            .formatted(
                connection.broker(),
                who(connection.client(), Optional.of(connection.clientId()), connection.address()),
                seconds(connection.since()),
                connection.proof(),
                connection.queued(),
                connection.subscriptions().isEmpty()
                    ? "no subscriptions"
                    : connection.subscriptions().stream()
                            .map(ActivityCommands::quoted)
                            .collect(Collectors.joining(" ", "subscribed to ", ""))
                        + (unlisted > 0 ? " and " + unlisted + " more" : "")));
  }

  static String line(RecentRefusal refusal) {
    String speaker =
        switch (refusal.source()) {
          case SERVER -> "the server";
          case BROKER -> "broker " + refusal.broker().orElse("");
          case CLIENT -> "the client, by its own grant,";
        };
    return Printable.whole(
        "%s %s says: %s: %s%s, %s: %s%s"
            .formatted(
                seconds(refusal.lastAt()),
                speaker,
                who(refusal.client(), refusal.clientId(), refusal.address()),
                refusal.event(),
                refusal.topic().map(topic -> " " + quoted(topic)).orElse(""),
                refusal.reason(),
                quoted(refusal.cause()),
                refusal.count() > 1
                    ? " (" + refusal.count() + " times since " + seconds(refusal.firstAt()) + ")"
                    : ""));
  }

  private static String who(
      Optional<String> client, Optional<String> clientId, Optional<String> address) {
    return client.orElse("(no known client)")
        + clientId
            .filter(id -> !client.equals(Optional.of(id)))
            .map(id -> " as " + quoted(id))
            .orElse("")
        + address
            .map(from -> " from " + (from.matches("[0-9a-f.:]+") ? from : quoted(from)))
            .orElse("");
  }

  /** Shows where another party's text ends, so that it cannot pass for the rest of the line. */
  private static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static Instant seconds(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS);
  }

  private static void sayIfIncomplete(BrokerWord word) {
    if (!word.reporting()) {
      Notices.say(
          "no word from the broker "
              + Printable.of(word.broker())
              + word.reportedAt().map(time -> " since " + seconds(time)).orElse("")
              + ", so its connections are not listed; it is down, cannot reach the server, or has an older extension");
    } else if (word.listed() < word.connected()) {
      Notices.say(
          "the broker %s says that it has %s connections, of which %s are listed"
              .formatted(Printable.of(word.broker()), word.connected(), word.listed()));
    }
  }

  private static void sayIfMore(Optional<String> nextAfter) {
    nextAfter.ifPresent(
        after -> Notices.say("there are more; go on with --after " + Printable.whole(after)));
  }
}
