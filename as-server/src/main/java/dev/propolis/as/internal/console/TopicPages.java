package dev.propolis.as.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.TopicApi.Loss;
import dev.propolis.adminapi.internal.TopicApi.ProtectedFilter;
import dev.propolis.adminapi.internal.TopicApi.ProtectionChange;
import dev.propolis.adminapi.internal.TopicApi.ProtectionDryRun;
import dev.propolis.adminapi.internal.TopicApi.RetentionSetting;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.Filters;
import dev.propolis.as.internal.policy.ProtectionPreview;
import dev.propolis.as.internal.policy.Protections;
import dev.propolis.as.internal.policy.Retention;
import dev.propolis.as.internal.policy.TopicSettingsStore;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.net.URLDecoder;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.View;

/** Protection levels, and where retained messages end with their token. */
@ConsoleController
@RequestMapping(TopicPages.PATH)
record TopicPages(
    Protections protections,
    ProtectionPreview preview,
    Retention retention,
    TopicSettingsStore topics,
    Notices notices) {
  static final String PATH = "/console/topics";

  private static final int LOSSES_SHOWN = 200;

  @GetMapping
  Page list(@RequestAttribute Form form) {
    return new Page("topics", "Topic protection")
        .with("paging", Paging.of(form, PATH, topics.current().protections()))
        .with("retention", retention.list());
  }

  @PostMapping
  View protect(@RequestAttribute Form form) {
    return form.attempt(
        () -> list(form),
        () -> {
          TopicFilter filter = Filters.fromRequest(form.text("filter"));
          Protection wanted =
              Protection.ofLabel(filter, form.text("level"))
                  .orElseThrow(
                      () ->
                          Refusal.invalidRequest("The level must be sealed, e2e or e2e-unsigned."));
          if (!form.isConfirmed()) {
            ProtectionDryRun dryRun = preview.of(filter, wanted.level(), wanted.unsigned());
            List<Loss> losses = dryRun.wouldLoseAccess();
            return form.askToConfirm(
                    "Make it " + wanted.label(),
                    "Clients must then use this level on "
                        + inWords(filter)
                        + ", which stock MQTT clients cannot.",
                    PATH)
                .with("warnings", new Wording().warnings(dryRun.warnings(), wanted.level()))
                .with("lossCount", losses.size())
                .with("losses", losses.stream().limit(LOSSES_SHOWN).toList());
          }
          String delay =
              protections
                  .set(filter, wanted.level(), wanted.unsigned())
                  .change()
                  .olderGrantsExpireAt()
                  .map(
                      time ->
                          " A client with an older grant can go on at the former level until "
                              + new Wording().time(time)
                              + ".")
                  .orElse("");
          return notices.done(inWords(filter) + " is now " + wanted.label() + "." + delay, PATH);
        });
  }

  @PostMapping("/remove")
  View unprotect(@RequestAttribute Form form) {
    TopicFilter filter = listed(form);
    if (!form.isConfirmed()) {
      return form.askToConfirm(
              "Remove the protection",
              "The broker's host can then read new messages on "
                  + inWords(filter)
                  + ", unless another filter protects them.",
              PATH)
          .with(
              "warnings",
              new Wording()
                  .warnings(
                      preview.of(filter, ProtectionLevel.PLAIN, /* unsigned= */ false).warnings(),
                      ProtectionLevel.PLAIN));
    }
    ProtectionChange outcome =
        protections.set(filter, ProtectionLevel.PLAIN, /* unsigned= */ false);
    return notices.done(
        "Removed the protection of "
            + inWords(filter)
            + "."
            + others(outcome.stillProtectedBy().stream().map(ProtectedFilter::filter).toList()),
        PATH);
  }

  @PostMapping("/retention")
  View setRetention(@RequestAttribute Form form) {
    return form.attempt(
        () -> list(form),
        () -> {
          TopicFilter filter = Filters.fromRequest(form.text("retained"));
          boolean keep =
              switch (form.text("lasting")) {
                case "keep" -> true;
                case "token" -> false;
                default -> throw Refusal.invalidRequest("The setting must be keep or token.");
              };
          if (!keep && !form.isConfirmed()) {
            return form.askToConfirm(
                "End them with their token",
                "Brokers delete the retained messages under "
                    + inWords(filter)
                    + " whose token has expired, unless another setting keeps them.",
                PATH);
          }
          return notices.done(
              "Retained messages under "
                  + inWords(filter)
                  + (keep ? " now outlive" : " now end with")
                  + " their token."
                  + otherSettings(retention.set(filter, keep)),
              PATH);
        });
  }

  @PostMapping("/retention/remove")
  View removeRetention(@RequestAttribute Form form) {
    TopicFilter filter = listed(form);
    if (!form.isConfirmed()) {
      return form.askToConfirm(
          "Remove the setting",
          "Retained messages under "
              + inWords(filter)
              + " will last for as long as their author has the right, unless another setting ends them with their token.",
          PATH);
    }
    return notices.done(
        "Removed the retention setting of "
            + inWords(filter)
            + "."
            + otherSettings(retention.remove(filter)),
        PATH);
  }

  private static String otherSettings(List<RetentionSetting> overlapping) {
    return others(overlapping.stream().map(RetentionSetting::filter).toList());
  }

  /** A listed filter comes URL-encoded, since a browser would alter its line breaks. */
  private static TopicFilter listed(Form form) {
    try {
      return Filters.fromRequest(URLDecoder.decode(form.text("listed"), UTF_8));
    } catch (IllegalArgumentException e) {
      throw Refusal.invalidRequest("The form is malformed.");
    }
  }

  private static String others(List<?> overlapping) {
    return overlapping.isEmpty()
        ? ""
        : " These still apply to some of its topics: " + new Wording().list(overlapping);
  }

  private static String inWords(TopicFilter filter) {
    return "'" + new Wording().visible(filter) + "'";
  }
}
