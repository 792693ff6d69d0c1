package dev.propolis.adminapi.internal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.propolis.adminapi.internal.Member.Filter;
import dev.propolis.adminapi.internal.Member.Name;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Resource owners, the console's local accounts, and the record of what they have changed. */
public interface PeopleApi {
  /** A resource owner, with 1 to 100 subtrees. */
  record Owner(@Name String name, @JsonProperty(required = true) @Filter List<String> subtrees) {}

  record AddedOwner(@JsonUnwrapped Owner owner, Secret token) {}

  record OwnerList(List<Owner> owners) {}

  /** Either an administrator, or someone who acts for one owner. */
  record User(
      @Name String name, boolean administrator, @JsonInclude @Name Optional<String> owner) {}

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
