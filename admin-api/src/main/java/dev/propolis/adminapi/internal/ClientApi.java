package dev.propolis.adminapi.internal;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.Member.ClientName;
import dev.propolis.adminapi.internal.Member.Filter;
import dev.propolis.adminapi.internal.Member.Name;
import dev.propolis.adminapi.internal.Member.OneOf;
import dev.propolis.adminapi.internal.Member.Range;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Clients, their attributes, and the codes with which they register themselves. */
public interface ClientApi {
  int MAX_ENROLMENT_DAYS = 365;

  record NewClient(
      @ClientName String name, @Filter List<String> publish, @Filter List<String> subscribe) {}

  record AddedClient(@ClientName String name, Secret secret) {}

  /**
   * A client with its own allow rules.
   *
   * @param revoked true for a retired client too
   * @param retired present only if true
   * @param suspended present only if true
   */
  record ListedClient(
      @ClientName String name,
      boolean revoked,
      @JsonInclude(NON_DEFAULT) boolean retired,
      @JsonInclude(NON_DEFAULT) boolean suspended,
      @Filter List<String> publish,
      @Filter List<String> subscribe) {
    public ClientState state() {
      return ClientState.of(revoked, retired, suspended);
    }
  }

  enum ClientState {
    ACTIVE,
    SUSPENDED,
    RETIRED,
    REVOKED;

    /** {@code revoked} is true for a retired client too. */
    public static ClientState of(boolean revoked, boolean retired, boolean suspended) {
      if (revoked) {
        return retired ? RETIRED : REVOKED;
      }
      return suspended ? SUSPENDED : ACTIVE;
    }
  }

  /**
   * All that is known of a client.
   *
   * @param login what it logs in with. One that a whole policy has added has nothing yet
   * @param credentialsExpireAt when its last token or grant ends; null if none is live
   * @param rules its own, and those that its roles and groups give it
   * @param importId of the import that added it
   */
  record ClientDetails(
      @ClientName String name,
      ClientState state,
      Instant addedAt,
      @OneOf({"secret", "key", "nothing"}) String login,
      @JsonInclude Optional<Instant> credentialsExpireAt,
      List<Subject> memberOf,
      List<Attribute> attributes,
      List<ReachingRule> rules,
      @Name Optional<String> importId) {}

  record ReachingRule(
      @JsonUnwrapped PolicyApi.Rule rule,
      boolean expired,
      @Name Optional<String> role,
      @Name Optional<String> group) {}

  record ClientPage(List<ListedClient> clients, @ClientName Optional<String> nextAfter) {}

  /**
   * A client that is revoked, retired or suspended.
   *
   * @param credentialsExpireAt when its last token or grant ends; null if none is live
   */
  record EndedClient(@ClientName String name, @JsonInclude Optional<Instant> credentialsExpireAt) {}

  record NewSecret(@ClientName String name, Secret secret, @JsonUnwrapped Changed change) {}

  /** One topic level. */
  record AttributeValue(String value) {}

  record Attribute(@Name String name, String value) {}

  record AttributeList(List<Attribute> attributes) {}

  /**
   * What an enrolment code is to give.
   *
   * @param expiresIn in seconds; a day by default
   */
  record NewEnrolment(
      @ClientName Optional<String> name,
      @Name List<String> roles,
      @Range(min = 1, max = MAX_ENROLMENT_DAYS * 24 * 3600) Optional<Long> expiresIn) {}

  /**
   * What an enrolment code gives its one user.
   *
   * @param name none if the server is to make one up
   */
  record Enrolment(
      long id, @JsonInclude Optional<String> name, @Name List<String> roles, Instant expiresAt) {}

  record IssuedEnrolment(@JsonUnwrapped Enrolment enrolment, Secret code) {}

  record EnrolmentList(List<Enrolment> enrolments) {}
}
