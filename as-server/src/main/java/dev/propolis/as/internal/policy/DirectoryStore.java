package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Batches;
import dev.propolis.as.internal.store.Ledger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * The tables of roles, groups and their members. Table names come from enums, never from a request.
 * Writes belong inside {@link Ledger#commit}.
 */
@Repository
public class DirectoryStore {
  private final JdbcClient jdbc;

  DirectoryStore(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  boolean exists(Subject subject) {
    return !names("SELECT name FROM " + table(subject.kind()) + " WHERE name = :name", subject)
        .isEmpty();
  }

  public void require(Subject subject) {
    if (!exists(subject)) {
      throw Refusal.notFound("There is no " + subject + ".");
    }
  }

  public List<Subject> all(Subject.Kind kind) {
    return jdbc.sql("SELECT name FROM " + table(kind) + " ORDER BY name")
        .query((row, index) -> new Subject(kind, row.getString(1)))
        .list();
  }

  void insert(Subject holder) {
    jdbc.sql("INSERT INTO " + table(holder.kind()) + " (name) VALUES (?)")
        .param(holder.name())
        .update();
  }

  /** Deletes a group, or a role with its rules and the enrolment codes that would give it. */
  void delete(Subject holder) {
    if (holder.kind() == Subject.Kind.ROLE) {
      // Such a code would otherwise give a later role of the same name.
      jdbc.sql("DELETE FROM enrolment WHERE ? = ANY(role_names)").param(holder.name()).update();
    }
    jdbc.sql("DELETE FROM " + table(holder.kind()) + " WHERE name = ?")
        .param(holder.name())
        .update();
  }

  public List<Subject> membersOf(Subject holder) {
    List<Subject> members = new ArrayList<>();
    for (Membership each : Membership.values()) {
      if (each.holder == holder.kind()) {
        names(
                "SELECT member_name FROM " + each.table + " WHERE holder_name = :name ORDER BY 1",
                holder)
            .forEach(name -> members.add(new Subject(each.member, name)));
      }
    }
    return members;
  }

  public List<Subject> holdersOf(Subject member) {
    List<Subject> holders = new ArrayList<>();
    for (Membership each : Membership.values()) {
      if (each.member == member.kind()) {
        names(
                "SELECT holder_name FROM " + each.table + " WHERE member_name = :name ORDER BY 1",
                member)
            .forEach(name -> holders.add(new Subject(each.holder, name)));
      }
    }
    return holders;
  }

  /** Takes one of {@link Batches}. A client that is in no role or group has no entry. */
  Map<String, List<Subject>> holdersOfEach(List<String> clients) {
    Map<String, List<Subject>> holders = new HashMap<>();
    for (Membership each : List.of(Membership.ROLE_CLIENT, Membership.GROUP_CLIENT)) {
      Batches.byColumn(
              "member_name",
              jdbc.sql("SELECT * FROM " + each.table + " WHERE member_name IN (:names)")
                  .param("names", clients),
              (row, index) -> new Subject(each.holder, row.getString("holder_name")))
          .forEach(
              (client, found) ->
                  holders.computeIfAbsent(client, name -> new ArrayList<>()).addAll(found));
    }
    return holders;
  }

  /** Returns the clients whose policy depends on the subject. */
  List<String> clientsOf(Subject subject) {
    return switch (subject.kind()) {
      case CLIENT -> List.of(subject.name());
      case GROUP ->
          names("SELECT member_name FROM group_client WHERE holder_name = :name", subject);
      case ROLE ->
          names(
              """
              SELECT member_name FROM role_client WHERE holder_name = :name
              UNION
              SELECT gc.member_name FROM group_role gr
              JOIN group_client gc ON gc.holder_name = gr.holder_name WHERE gr.member_name = :name
              """,
              subject);
    };
  }

  /** Returns the role's active clients, those of its groups included, in order. */
  public List<String> liveClientsOfRole(String role) {
    return names(
        """
        SELECT c.name FROM role_client rc JOIN client c ON c.name = rc.member_name
        WHERE rc.holder_name = :name AND c.revoked_at IS NULL AND c.suspended_at IS NULL
        UNION
        SELECT c.name FROM group_role gr
        JOIN group_client gc ON gc.holder_name = gr.holder_name JOIN client c ON c.name = gc.member_name
        WHERE gr.member_name = :name AND c.revoked_at IS NULL AND c.suspended_at IS NULL
        ORDER BY 1
        """,
        Subject.role(role));
  }

  /** Returns the client's roles, those of its groups included. */
  public Set<String> rolesOfClient(String client) {
    return Set.copyOf(
        names(
            """
        SELECT holder_name FROM role_client WHERE member_name = :name
        UNION SELECT gr.member_name FROM group_role gr
          JOIN group_client gc ON gc.holder_name = gr.holder_name WHERE gc.member_name = :name
        """,
            new Subject(Subject.Kind.CLIENT, client)));
  }

  List<String> rolesOfGroup(Subject group) {
    return names("SELECT member_name FROM group_role WHERE holder_name = :name", group);
  }

  /** Returns the queries whose sources are this role's clients. */
  List<String> queriesOf(Subject holder) {
    return holder.kind() == Subject.Kind.ROLE
        ? names("SELECT name FROM stream_query WHERE :name = ANY(role_names)", holder)
        : List.of();
  }

  void addMember(Subject holder, Subject member) {
    removeMember(holder, member);
    jdbc.sql(
            "INSERT INTO "
                + Membership.between(holder, member).table
                + " (holder_name, member_name) VALUES (?, ?)")
        .params(holder.name(), member.name())
        .update();
  }

  /** Returns whether it was a member. */
  boolean removeMember(Subject holder, Subject member) {
    return jdbc.sql(
                "DELETE FROM "
                    + Membership.between(holder, member).table
                    + " WHERE holder_name = ? AND member_name = ?")
            .params(holder.name(), member.name())
            .update()
        > 0;
  }

  private List<String> names(String select, Subject subject) {
    return jdbc.sql(select)
        .param("name", subject.name())
        .query((row, index) -> row.getString(1))
        .list();
  }

  private static String table(Subject.Kind kind) {
    return kind == Subject.Kind.CLIENT ? "client" : "policy_" + kind.label();
  }
}
