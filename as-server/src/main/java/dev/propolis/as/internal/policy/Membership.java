package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.http.Refusal;
import java.util.Arrays;

/** What can hold what. Nothing nests, so there are no cycles. */
enum Membership {
  ROLE_CLIENT(Subject.Kind.ROLE, Subject.Kind.CLIENT, "role_client"),
  GROUP_CLIENT(Subject.Kind.GROUP, Subject.Kind.CLIENT, "group_client"),
  GROUP_ROLE(Subject.Kind.GROUP, Subject.Kind.ROLE, "group_role");

  final Subject.Kind holder;
  final Subject.Kind member;
  final String table;

  Membership(Subject.Kind holder, Subject.Kind member, String table) {
    this.holder = holder;
    this.member = member;
    this.table = table;
  }

  static Membership between(Subject holder, Subject member) {
    return Arrays.stream(values())
        .filter(each -> each.holder == holder.kind() && each.member == member.kind())
        .findFirst()
        .orElseThrow(
            () ->
                Refusal.invalidRequest(
                    "A "
                        + holder.kind().label()
                        + " cannot hold a "
                        + member.kind().label()
                        + "."));
  }
}
