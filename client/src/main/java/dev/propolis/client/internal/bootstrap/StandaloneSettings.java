package dev.propolis.client.internal.bootstrap;

import dev.propolis.client.PeerAuthorizer;
import dev.propolis.client.PropolisException;
import dev.propolis.protocol.internal.e2e.Certificates;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The settings of a properties file for a client without an authorization server. */
final class StandaloneSettings {
  private static final List<Setting> OWN =
      List.of(
          Setting.E2E_CERTIFICATE,
          Setting.E2E_KEY,
          Setting.E2E_CA_FILE,
          Setting.E2E_TOPICS,
          Setting.E2E_UNSIGNED_TOPICS,
          Setting.E2E_PUBLISHERS,
          Setting.E2E_SUBSCRIBERS,
          Setting.BROKER_USER,
          Setting.BROKER_PASSWORD);
  private static final List<Setting> OF_A_SERVER =
      List.of(
          Setting.AS_URL,
          Setting.AS_HOST,
          Setting.AS_KEY_HASH,
          Setting.CLIENT_ID,
          Setting.CLIENT_SECRET,
          Setting.CLIENT_KEY,
          Setting.ENROLMENT_CODE);

  private StandaloneSettings() {}

  static boolean areIn(PropertiesFile file) {
    return OWN.stream().anyMatch(file::has);
  }

  static void apply(PropertiesFile file, Standalone standalone) {
    OF_A_SERVER.stream()
        .filter(file::has)
        .findFirst()
        .ifPresent(
            setting -> {
              throw file.invalid(
                  setting
                      + " is for an authorization server, and the e2e and broker login settings are for a client without one");
            });
    Path certificate = requiredFile(file, Setting.E2E_CERTIFICATE);
    Path key = requiredFile(file, Setting.E2E_KEY);
    Path peersCa = requiredFile(file, Setting.E2E_CA_FILE);
    Set<String> publishers = names(file, Setting.E2E_PUBLISHERS);
    Set<String> subscribers = names(file, Setting.E2E_SUBSCRIBERS);
    if (publishers.isEmpty() && subscribers.isEmpty()) {
      throw file.invalid(
          Setting.E2E_PUBLISHERS
              + " or "
              + Setting.E2E_SUBSCRIBERS
              + " must name a peer, or be * for all that the CA certifies");
    }
    List<String> signed = filters(file, Setting.E2E_TOPICS);
    List<String> unsigned = filters(file, Setting.E2E_UNSIGNED_TOPICS);
    if (signed.isEmpty() && unsigned.isEmpty()) {
      throw file.invalid(Setting.E2E_TOPICS + " is missing");
    }
    String password = file.has(Setting.BROKER_USER) ? file.required(Setting.BROKER_PASSWORD) : null;
    try {
      standalone.identity(PemIdentity.read(certificate, key));
      standalone.trustPeers(
          peersCa,
          (peer, role, topic) -> {
            Set<String> allowed = role == PeerAuthorizer.Role.PUBLISHER ? publishers : subscribers;
            return allowed.contains("*") || allowed.contains(Certificates.nameOf(peer));
          });
      signed.forEach(filter -> standalone.protect(filter, false));
      unsigned.forEach(filter -> standalone.protect(filter, true));
      if (password != null) {
        standalone.logIn(file.required(Setting.BROKER_USER), password);
      }
    } catch (PropolisException e) {
      throw file.invalid(e.getMessage());
    }
  }

  private static Path requiredFile(PropertiesFile file, Setting setting) {
    return file.file(setting).orElseThrow(() -> file.invalid(setting + " is missing"));
  }

  private static Set<String> names(PropertiesFile file, Setting setting) {
    return file.optional(setting).stream()
        .flatMap(Pattern.compile("[\\s,;]+")::splitAsStream)
        .collect(Collectors.toSet());
  }

  /**
   * A list that is misread would leave its topics plain, so what could be meant otherwise is
   * refused.
   */
  private static List<String> filters(PropertiesFile file, Setting setting) {
    List<String> filters =
        file.optional(setting).stream()
            .flatMap(Pattern.compile("\\s*,\\s*")::splitAsStream)
            .toList();
    if (filters.stream().anyMatch(Pattern.compile("[\\s\\p{Z};\"']").asPredicate())) {
      throw file.invalid(
          setting
              + " takes filters with commas between them, and no spaces, semicolons or quotes within");
    }
    return filters;
  }
}
