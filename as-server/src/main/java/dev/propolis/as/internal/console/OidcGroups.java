package dev.propolis.as.internal.console;

import com.nimbusds.openid.connect.sdk.claims.ClaimsSet;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The groups that a provider names for a person.
 *
 * @param whyNone for the person, if the provider has left them out
 */
record OidcGroups(List<String> names, Optional<String> whyNone) {
  private static final String EMAIL = "email";
  private static final String EMAIL_VERIFIED = "email_verified";

  /** Whether the claims settle the matter, so that UserInfo need not be asked. */
  static boolean areIn(ClaimsSet claims, String claim) {
    return areWithheld(claims, claim)
        || (claims.getClaim(claim) != null
            && (!claim.equals(EMAIL) || claims.getClaim(EMAIL_VERIFIED) != null));
  }

  static OidcGroups in(ClaimsSet claims, String claim) {
    Object groups = claims.getClaim(claim);
    if (groups == null && areWithheld(claims, claim)) {
      return none(
          "The provider has left your groups out, as Entra ID does when there are many. An administrator can have it send only the groups that are assigned to this application, or map app roles with groups-claim=roles.");
    } else if (groups == null) {
      return none(
          "The provider has sent no claim '%s', in the ID token or in UserInfo. Unless you are in no group, an administrator must have it add one, or ask for it in the setting scopes. With a provider that has no groups, such as Google, groups-claim=email maps people by address."
              .formatted(claim));
    } else if (claim.equals(EMAIL) && !Boolean.TRUE.equals(claims.getClaim(EMAIL_VERIFIED))) {
      // Many providers let people type in any address (OpenID Connect Core section 5.1).
      return none("The provider does not say that it has verified your email address.");
    }
    // Some providers send a single group without its list.
    return new OidcGroups(
        (groups instanceof List<?> several ? several.stream() : Stream.of(groups))
            .filter(String.class::isInstance)
            .map(String.class::cast)
            .toList(),
        Optional.empty());
  }

  /**
   * Returns why these groups give no role, where more can be said than that. A path never counts as
   * its last name, since whoever may make a subgroup could then choose its role.
   */
  Optional<String> whyNoRole(GroupMapping mapping) {
    return whyNone.or(
        () ->
            names.stream()
                .filter(name -> name.startsWith("/") && mapping.mapped(List.of(name)).isEmpty())
                .filter(
                    path ->
                        !mapping
                            .mapped(
                                List.of(
                                    path.substring(1), path.substring(path.lastIndexOf('/') + 1)))
                            .isEmpty())
                .findFirst()
                .map(
                    path ->
                        "The provider names groups by their paths, as Keycloak does. If '%s' is meant, an administrator must write it so in the settings."
                            .formatted(Printable.of(path))));
  }

  /** Entra ID's two marks. The first is a distributed claim (OpenID Connect Core section 5.6.2). */
  private static boolean areWithheld(ClaimsSet claims, String claim) {
    return (claims.getClaim("_claim_names") instanceof Map<?, ?> elsewhere
            && elsewhere.containsKey(claim))
        || (claim.equals("groups") && claims.getClaim("hasgroups") != null);
  }

  private static OidcGroups none(String cause) {
    return new OidcGroups(List.of(), Optional.of(cause));
  }
}
