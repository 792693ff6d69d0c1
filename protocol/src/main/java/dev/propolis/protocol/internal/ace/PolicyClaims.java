package dev.propolis.protocol.internal.ace;

import com.nimbusds.jwt.JWTClaimsSet;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A policy in a token: its rights in {@code scope}, and the rest in a private claim. */
final class PolicyClaims {
  private static final String SCOPE = "scope";
  private static final String PRIVATE = "propolis";
  private static final int VERSION = 1;

  private PolicyClaims() {}

  static void write(JWTClaimsSet.Builder claims, Policy policy) {
    List<List<String>> protections =
        policy.protections().stream()
            .map(p -> List.of(p.filter().toString(), p.level().label()))
            .toList();
    claims
        .claim(SCOPE, Scope.encode(policy.allowed()))
        .claim(
            PRIVATE,
            Map.of("v", VERSION, "deny", Scope.encode(policy.denied()), "protect", protections));
  }

  static Policy read(JWTClaimsSet claims) throws FormatException {
    if (!(claims.getClaim(SCOPE) instanceof String scope)) {
      throw new FormatException("it has no scope");
    }
    Object extra = claims.getClaim(PRIVATE);
    if (extra == null) {
      return new Policy(Scope.parse(scope), List.of(), List.of());
    }
    if (extra instanceof Map<?, ?> members
        && members.get("v") instanceof Long version
        && version == VERSION
        && members.get("deny") instanceof String deny
        && members.get("protect") instanceof List<?> protect) {
      return new Policy(Scope.parse(scope), Scope.parse(deny), readProtections(protect));
    }
    throw new FormatException("its " + PRIVATE + " claim is malformed or of an unknown version");
  }

  private static List<Protection> readProtections(List<?> entries) throws FormatException {
    List<Protection> protections = new ArrayList<>();
    for (Object entry : entries) {
      if (!(entry instanceof List<?> pair
          && pair.size() == 2
          && pair.get(0) instanceof String filter
          && pair.get(1) instanceof String label)) {
        throw new FormatException("a protection is not [filter, level]");
      }
      ProtectionLevel level =
          ProtectionLevel.ofLabel(label)
              .filter(known -> known != ProtectionLevel.PLAIN)
              .orElseThrow(() -> new FormatException("a protection level is unknown"));
      protections.add(new Protection(TopicFilter.of(filter), level));
    }
    return protections;
  }
}
