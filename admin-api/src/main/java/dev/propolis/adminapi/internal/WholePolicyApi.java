package dev.propolis.adminapi.internal;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.propolis.adminapi.internal.ClientApi.AddedClient;
import dev.propolis.adminapi.internal.ClientApi.Attribute;
import dev.propolis.adminapi.internal.ClientApi.ClientState;
import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.Member.ClientName;
import dev.propolis.adminapi.internal.Member.Filter;
import dev.propolis.adminapi.internal.Member.Name;
import dev.propolis.adminapi.internal.Member.Range;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Limits;
import java.util.List;
import java.util.Optional;

/**
 * The whole policy at once. An entry's {@code line} says where a file has it, for a refusal to
 * name.
 */
public interface WholePolicyApi {
  /** Of a request with a whole policy, or with clients to import. */
  int MAX_REQUEST_SIZE = 64 << 20;

  int MAX_CLIENTS_PER_IMPORT = 1000;

  /** Each list must be there, so that one which is forgotten removes nothing. */
  record WholePolicy(
      @JsonProperty(required = true) List<ProtectionEntry> protections,
      @JsonProperty(required = true) List<RetentionEntry> retention,
      @JsonProperty(required = true) List<RoleEntry> roles,
      @JsonProperty(required = true) List<GroupEntry> groups,
      @JsonProperty(required = true) List<ClientEntry> clients) {}

  record ProtectionEntry(
      @Filter String filter,
      ProtectionLevel level,
      @JsonInclude(NON_DEFAULT) boolean unsigned,
      @Range Optional<Integer> line) {}

  record RetentionEntry(
      @Filter String filter,
      @JsonProperty(required = true) boolean outlivesToken,
      @Range Optional<Integer> line) {}

  record RoleEntry(@Name String name, List<RuleEntry> rules, @Range Optional<Integer> line) {}

  record GroupEntry(@Name String name, @Name List<String> roles, @Range Optional<Integer> line) {}

  /**
   * A client with all that it is given.
   *
   * @param state absent for an active one. It counts only for a client that does not exist yet
   */
  record ClientEntry(
      @ClientName String name,
      Optional<ClientState> state,
      @Name List<String> roles,
      @Name List<String> groups,
      List<Attribute> attributes,
      List<RuleEntry> rules,
      @Range Optional<Integer> line) {}

  /**
   * A rule of a client or a role.
   *
   * @param addedBy a resource owner. If there is none of that name, the rule is the administrator's
   */
  record RuleEntry(
      Effect effect,
      Action action,
      @Filter String filter,
      Optional<String> expiresAt,
      @Range(max = Limits.HIGHEST_QOS) Optional<Integer> maxQos,
      Optional<Boolean> retain,
      @Range(max = PolicyApi.MAX_SHARE_GROUPS) Optional<List<String>> shareGroups,
      @Name Optional<String> addedBy,
      @Range Optional<Integer> line) {}

  /**
   * What a whole policy changes, or would change.
   *
   * @param fingerprint of the differences and rights, by which a change can be held to its preview
   */
  record PolicyOutcome(
      List<Difference> differences,
      List<RightChange> rights,
      String fingerprint,
      List<String> warnings,
      @JsonUnwrapped Changed change) {}

  /**
   * Something that comes or goes.
   *
   * @param what in words for people
   */
  record Difference(boolean added, String what) {}

  /** A client can do more, or less, on the topics of a filter. */
  record RightChange(
      @ClientName String client, boolean gained, Action action, @Filter String filter) {}

  /**
   * Clients to add, either all or none.
   *
   * @param importId stays with each client, so that a caller who gets no answer can tell its own
   */
  record ClientImport(
      @Name Optional<String> importId,
      @Range(max = MAX_CLIENTS_PER_IMPORT) List<ClientEntry> clients) {}

  record ImportedClients(List<AddedClient> clients) {}
}
