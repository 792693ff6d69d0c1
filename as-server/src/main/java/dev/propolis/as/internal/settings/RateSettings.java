package dev.propolis.as.internal.settings;

import org.springframework.core.env.Environment;

/**
 * The {@code propolis.rate-limit.*} settings, each a number of requests a minute.
 *
 * @param client of one client or enrolment code
 * @param failures with wrong credentials, from one address
 * @param openRegistrations from one address
 * @param logins failed ones, for one account from one address
 * @param loginsPerAddress failed ones, for all accounts together
 */
public record RateSettings(
    int client, int failures, int openRegistrations, int logins, int loginsPerAddress) {
  static RateSettings read(Environment environment) {
    return new RateSettings(
        rate(environment, "client", "600"),
        rate(environment, "failures", "600"),
        rate(environment, "open-registrations", "60"),
        rate(environment, "logins", "5"),
        rate(environment, "logins-per-address", "30"));
  }

  private static int rate(Environment environment, String name, String fallback) {
    String setting = "propolis.rate-limit." + name;
    String text = environment.getProperty(setting, fallback).strip();
    if (!text.matches("[1-9][0-9]{0,8}")) {
      throw new BadSettingException(
          setting, "must be a number of requests a minute, from 1 to 999999999");
    }
    return Integer.parseInt(text);
  }
}
