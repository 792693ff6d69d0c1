package dev.propolis.adminapi.internal;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.Member.ClientName;
import dev.propolis.adminapi.internal.Member.Filter;
import dev.propolis.adminapi.internal.Member.Name;
import dev.propolis.protocol.ProtectionLevel;
import java.util.List;
import java.util.Optional;

/** What holds for topics, whoever uses them. */
public interface TopicApi {
  record NewProtection(
      @Filter String filter,
      ProtectionLevel level,
      boolean unsigned,
      @JsonInclude(NON_DEFAULT) boolean dryRun) {}

  record ProtectedFilter(
      @Filter String filter, ProtectionLevel level, @JsonInclude(NON_DEFAULT) boolean unsigned) {}

  sealed interface ProtectionAnswer {}

  record ProtectionChange(
      @JsonUnwrapped ProtectedFilter protection,
      @JsonUnwrapped Changed change,
      List<ProtectedFilter> stillProtectedBy,
      @JsonUnwrapped Warnings warnings)
      implements ProtectionAnswer {}

  record ProtectionDryRun(
      @JsonUnwrapped ProtectedFilter protection,
      boolean dryRun,
      List<Loss> wouldLoseAccess,
      @JsonUnwrapped Warnings warnings)
      implements ProtectionAnswer {}

  /**
   * What else a change of level does.
   *
   * @param weakensE2e the filter was e2e, and loses that level or its signatures
   * @param stopsQueries those that read or write a topic which is no longer sealed
   */
  record Warnings(
      @JsonInclude(NON_DEFAULT) boolean weakensE2e, Optional<List<PlacedQuery>> stopsQueries) {}

  record PlacedQuery(@Name String audience, @Name String name) {}

  /** A client with a right on the filter. */
  record Loss(@ClientName String name, LossReason reason) {}

  /** Why a client could not use the level, going by the last token that it took. */
  enum LossReason {
    /** It took no grant, as stock clients do not. */
    NO_GRANT,
    /** The level is sealed, and its broker has no relay enrolled. */
    NO_RELAY,
    /** The level is sealed, and it speaks MQTT 3.1.1. */
    OLD_MQTT,
    /** The level is sealed, its broker's TEE is a development one, and it accepts none such. */
    DEVELOPMENT_TEE,
    /** The same, but it has not said whether it accepts one, as older libraries do not. */
    MAYBE_DEVELOPMENT_TEE,
    /** It has never taken a token, so it may or may not lose access. */
    NO_TOKEN_YET
  }

  record ProtectionList(List<ProtectedFilter> protections) {}

  /** Where both kinds of setting match a topic, its messages outlive their token. */
  record RetentionSetting(
      @Filter String filter, @JsonProperty(required = true) boolean outlivesToken) {}

  record RetentionChange(
      @JsonUnwrapped RetentionSetting setting, List<RetentionSetting> stillKeptBy) {}

  record RetentionFilter(@Filter String filter) {}

  record RetentionRemoval(@Filter String filter, List<RetentionSetting> stillSetBy) {}

  record RetentionList(List<RetentionSetting> retention) {}
}
