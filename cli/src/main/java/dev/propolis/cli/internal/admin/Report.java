package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.PolicyApi.Memberships;
import dev.propolis.adminapi.internal.QueryApi.BrokerReport;
import dev.propolis.adminapi.internal.QueryApi.LatestMembership;
import dev.propolis.adminapi.internal.QueryApi.QueryStatus;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.common.Notices;
import java.util.Optional;

/** Prints what the admin commands have done. */
final class Report {
  private Report() {}

  /** Prints a change, and to stderr what it does to the tokens and grants from before it. */
  static void change(String what, Changed change) {
    System.out.println(Wording.change(what, change));
    if (change.olderGrantsExpireAt().isPresent()) {
      Notices.say(
          "brokers narrow older tokens at once, and a new right needs a new token; only a hostile host's relay goes by older grants until they expire");
    }
  }

  static void memberships(Memberships of) {
    of.members().forEach(member -> System.out.println("holds " + Wording.subject(member)));
    of.memberOf().forEach(holder -> System.out.println("is in " + Wording.subject(holder)));
  }

  static void query(QueryStatus query) {
    int sources = query.membership().map(LatestMembership::sources).orElse(0);
    Optional<BrokerReport> report = query.broker();
    System.out.printf(
        "%s: %s%s; results on %s; sources: %s, from %s%s%n",
        query.name(),
        query.stopped().isPresent()
            ? "stopped"
            : report.map(BrokerReport::state).orElse("no word from the broker"),
        query
            .stopped()
            .or(() -> report.flatMap(BrokerReport::cause))
            .map(cause -> " (" + Printable.of(cause) + ")")
            .orElse(""),
        Printable.whole(query.outputTopic()),
        sources,
        String.join(", ", query.roles()),
        query.clientsInRoles() == sources ? "" : " (now " + query.clientsInRoles() + " clients)");
  }
}
