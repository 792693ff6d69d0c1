package dev.propolis.adminapi.internal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.propolis.adminapi.internal.Member.Filter;
import dev.propolis.adminapi.internal.Member.Name;
import dev.propolis.adminapi.internal.Member.Range;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Resource owners, the console's local accounts, and the record of what they have changed. */
public interface PeopleApi {
  int MAX_SUBTREES = 100;

  record Owner(
      @Name String name,
      @JsonProperty(required = true) @Filter @Range(min = 1, max = MAX_SUBTREES)
          List<String> subtrees) {}

  record AddedOwner(@JsonUnwrapped Owner owner, Secret token) {}

  record OwnerList(List<Owner> owners) {}

  /** Either an administrator, or someone who acts for one owner. */
  record NewUser(@Name String name, boolean administrator, @Name Optional<String> owner) {}

  record User(@Name String name, boolean administrator, @JsonInclude Optional<String> owner) {}

  record AddedUser(@JsonUnwrapped User user, Secret password) {}

  record UserList(List<User> users) {}

  /**
   * A recorded change.
   *
   * @param id rises with each change
   * @param event what kind of change it was, such as {@code client_revoked}
   * @param subject the name or filter of what was changed
   * @param detail a sentence for people
   */
  record AuditEvent(
      long id, Instant time, String actor, String event, String subject, String detail) {}

  record AuditEventPage(List<AuditEvent> events, Optional<Long> nextBefore) {}
}
