package dev.propolis.as;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.Policy;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes policies through the admin API. An owner is a route, such as {@code /roles/nurse}. */
record PolicyApi(Api api) {
  static String at(Login client) {
    return "/clients/" + Names.inClientId(client.name());
  }

  Login client(String name) {
    return api.addClient(name, List.of(), List.of());
  }

  String role(String name) {
    api.admin("POST", "/roles", Map.of("name", name)).expect(201);
    return "/roles/" + name;
  }

  String group(String name) {
    api.admin("POST", "/groups", Map.of("name", name)).expect(201);
    return "/groups/" + name;
  }

  /** Tries a rule such as {@code deny pub a/#}. A null expiry means none. */
  Answer tryRule(String owner, String rule, Object expiry) {
    String[] words = rule.split(" ", 3);
    Map<String, String> body =
        new HashMap<>(Map.of("effect", words[0], "action", words[1], "filter", words[2]));
    body.put("expires_at", expiry == null ? null : expiry.toString());
    return api.admin("POST", owner + "/rules", body);
  }

  /** Adds a rule, and returns its route. */
  String rule(String owner, String rule, Instant expiry) {
    return owner + "/rules/" + tryRule(owner, rule, expiry).expect(201).json().required("id");
  }

  String rule(String owner, String rule) {
    return rule(owner, rule, null);
  }

  /** Adds a member, and returns the membership's route. */
  String join(String holder, String member) {
    api.admin("PUT", holder + member).expect(200);
    return holder + member;
  }

  Answer remove(String route) {
    return api.admin("DELETE", route).expect(200);
  }

  Answer trySet(Login client, String attribute, String value) {
    return api.admin("PUT", at(client) + "/attributes/" + attribute, Map.of("value", value));
  }

  void set(Login client, String attribute, String value) {
    trySet(client, attribute, value).expect(200);
  }

  Answer explain(Login client, String action, String topic) {
    return api.admin("POST", at(client) + "/explain", Map.of("action", action, "topic", topic));
  }

  Grant grant(Login client) throws Exception {
    return api.verifyGrant(api.tokenAndGrant(client));
  }

  Grant grant(Login client, String scope) throws Exception {
    return api.verifyGrant(
        api.token(
            client,
            Map.of(
                "scope",
                scope,
                "propolis_key_claim",
                Api.keyClaim(client, SigningKey.generate()))));
  }

  /** Returns the rules of a new grant, in the words that {@link #rule} takes. */
  List<String> rulesOf(Login client) throws Exception {
    return words(grant(client).policy());
  }

  static List<String> words(Policy policy) {
    return Stream.concat(
            policy.allowed().stream()
                .map(rule -> "allow " + rule.action().label() + " " + rule.filter()),
            policy.denied().stream()
                .map(rule -> "deny " + rule.action().label() + " " + rule.filter()))
        .toList();
  }
}
