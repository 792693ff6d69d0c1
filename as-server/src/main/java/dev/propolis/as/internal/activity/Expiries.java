package dev.propolis.as.internal.activity;

import dev.propolis.adminapi.internal.ActivityApi;
import dev.propolis.adminapi.internal.ActivityApi.Expiry;
import dev.propolis.adminapi.internal.ActivityApi.ExpiryKind;
import dev.propolis.adminapi.internal.ActivityApi.ExpiryPage;
import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.as.internal.http.Slice;
import dev.propolis.as.internal.store.Columns;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/**
 * What ends, the soonest first. A certificate or a secret that has ended stays listed, since it
 * keeps someone out until it is replaced. A rule that has ended has done what it was made for.
 */
@Service
public final class Expiries {
  private static final String RULES_OF_CLIENT =
      """
      (client_name = :client OR role_name IN (SELECT holder_name FROM role_client WHERE member_name = :client)
       OR role_name IN (SELECT gr.member_name FROM group_role gr JOIN group_client gc ON gc.holder_name = gr.holder_name
                        WHERE gc.member_name = :client))""";

  private final Certificates certificates;
  private final JdbcClient jdbc;
  private final Clock clock;

  Expiries(Certificates certificates, JdbcClient jdbc, Clock clock) {
    this.certificates = certificates;
    this.jdbc = jdbc;
    this.clock = clock;
  }

  /** All but {@code choice} are a request's parameters. */
  public ExpiryPage page(Choice choice, String kind, String after, String limit) {
    List<ExpiryKind> kinds =
        Labels.parse("kind", kind, ExpiryKind.values())
            .map(List::of)
            .orElse(List.of(ExpiryKind.values()));
    Cursor cursor = Cursor.parse(after).orElse(new Cursor(0, "", ""));
    // The sort is stable, so those of one moment stay in the order of their kinds, and then of
    // their keys.
    Slice<Cursor.Placed<Expiry>> page =
        Slice.fetch(
            limit,
            count ->
                kinds.stream()
                    .flatMap(each -> first(each, choice, cursor, count).stream())
                    .sorted(Comparator.comparing(each -> each.item().expiresAt()))
                    .limit(count)
                    .toList());
    return new ExpiryPage(Cursor.Placed.itemsOf(page), Cursor.Placed.endOf(page));
  }

  /** Returns the certificates that have ended, or soon will. */
  public List<Expiry> urgentCertificates() {
    Instant horizon = clock.instant().plus(ActivityApi.WARNING_PERIOD);
    return certificates.of(Choice.ALL).stream()
        .filter(each -> each.expiresAt().isBefore(horizon))
        .sorted(Comparator.comparing(Expiry::expiresAt))
        .toList();
  }

  private List<Cursor.Placed<Expiry>> first(
      ExpiryKind kind, Choice choice, Cursor after, int count) {
    int order =
        Labels.parse("cursor's kind", after.first(), ExpiryKind.values())
            .map(kind::compareTo)
            .orElse(1);
    // An earlier kind has listed all of the cursor's moment, and a later one none of it.
    Instant from = order < 0 ? after.time().plusMillis(1) : after.time();
    String key = order == 0 ? after.second() : "";
    return switch (kind) {
      case CERTIFICATE -> certificates(choice, from, key);
      case SECRET -> choice.broker().isEmpty() ? secrets(choice, from, key, count) : List.of();
      case RULE -> choice.broker().isEmpty() ? rules(choice, from, key, count) : List.of();
    };
  }

  private List<Cursor.Placed<Expiry>> certificates(Choice choice, Instant from, String key) {
    return certificates.of(choice).stream()
        .map(each -> placed(each, each.toString()))
        .filter(
            each ->
                each.item().expiresAt().isAfter(from)
                    || (each.item().expiresAt().equals(from)
                        && each.place().second().compareTo(key) > 0))
        .sorted(Comparator.comparing(each -> each.place().second()))
        .toList();
  }

  private List<Cursor.Placed<Expiry>> secrets(Choice choice, Instant from, String key, int count) {
    return jdbc.sql(
            "SELECT name, secret_expires_at FROM client WHERE "
                + (choice.client().isEmpty() ? "TRUE" : "name = :client")
                + " AND revoked_at IS NULL AND secret_expires_at >= :from AND (secret_expires_at > :from OR name > :key)"
                + " ORDER BY secret_expires_at, name FETCH FIRST :count ROWS ONLY")
        .params(choice.parameters())
        .param("from", Columns.timestamp(from))
        .param("key", key)
        .param("count", count)
        .query(
            (row, index) ->
                placed(
                    new Expiry(
                        Columns.instant(row, "secret_expires_at").orElseThrow(),
                        ExpiryKind.SECRET,
                        Optional.empty(),
                        Optional.empty(),
                        Optional.of(row.getString("name")),
                        Optional.empty(),
                        Optional.empty(),
                        Optional.empty()),
                    row.getString("name")))
        .list();
  }

  private List<Cursor.Placed<Expiry>> rules(Choice choice, Instant from, String key, int count) {
    if (!key.matches("[0-9]{0,18}")) {
      throw Cursor.malformed();
    }
    return jdbc.sql(
            "SELECT r.* FROM policy_rule r LEFT JOIN client ON client.name = r.client_name WHERE "
                + (choice.client().isEmpty() ? "TRUE" : RULES_OF_CLIENT)
                + " AND revoked_at IS NULL AND expires_at > :now AND expires_at >= :from AND (expires_at > :from OR id > :key)"
                + " ORDER BY expires_at, id FETCH FIRST :count ROWS ONLY")
        .params(choice.parameters())
        .param("now", Columns.timestamp(clock.instant()))
        .param("from", Columns.timestamp(from))
        .param("key", key.isEmpty() ? -1 : Long.parseLong(key))
        .param("count", count)
        .query(
            (row, index) ->
                placed(
                    new Expiry(
                        Columns.instant(row, "expires_at").orElseThrow(),
                        ExpiryKind.RULE,
                        Optional.empty(),
                        Optional.empty(),
                        Optional.ofNullable(row.getString("client_name")),
                        Optional.ofNullable(row.getString("role_name")),
                        Optional.of(row.getLong("id")),
                        Optional.of(
                            String.join(
                                " ",
                                row.getString("effect"),
                                row.getString("permission"),
                                row.getString("topic_filter")))),
                    row.getString("id")))
        .list();
  }

  private static Cursor.Placed<Expiry> placed(Expiry expiry, String key) {
    return new Cursor.Placed<>(
        expiry, new Cursor(expiry.expiresAt().toEpochMilli(), AdminJson.label(expiry.kind()), key));
  }
}
