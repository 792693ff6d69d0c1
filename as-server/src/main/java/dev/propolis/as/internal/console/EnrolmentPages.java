package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.ClientApi;
import dev.propolis.adminapi.internal.ClientApi.Enrolment;
import dev.propolis.adminapi.internal.ClientApi.IssuedEnrolment;
import dev.propolis.as.internal.registration.Enrolments;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.View;

/** Enrolment codes. */
@ConsoleController
@RequestMapping(EnrolmentPages.PATH)
record EnrolmentPages(Enrolments enrolments, Notices notices, Receipts receipts) {
  static final String PATH = "/console/enrolment";

  @GetMapping
  Page list(@RequestAttribute Form form) {
    Stream<Enrolment> live = enrolments.live().stream();
    return new Page("enrolment", "Enrolment")
        .listing(form, Paging.search(form, PATH, live, each -> each.name().orElse("")));
  }

  @PostMapping
  View issue(@RequestAttribute Form form) {
    return receipts.attempt(
        form,
        () -> list(form),
        () -> {
          int days =
              form.optionalNumber("days", "The days", 1, ClientApi.MAX_ENROLMENT_DAYS).orElse(1);
          IssuedEnrolment issued =
              enrolments.issue(
                  form.has("name") ? Optional.of(form.clientName("name")) : Optional.empty(),
                  form.words("roles"),
                  Duration.ofDays(days));
          return Shown.of(
                  "Issued enrolment code " + issued.enrolment().id(),
                  "One device can register with it, until "
                      + new Wording().time(issued.enrolment().expiresAt())
                      + ".",
                  List.of(new Shown.Field("Code", "enrolment.code", issued.code().reveal())),
                  PATH)
              .inFile(issued.enrolment().name().orElse("code-" + issued.enrolment().id()));
        });
  }

  @PostMapping("/withdraw")
  View withdraw(@RequestAttribute Form form) {
    String id = form.text("id");
    if (!form.isConfirmed()) {
      return form.askToConfirm(
          "Withdraw code " + id, "No device can register with it any more.", PATH);
    }
    enrolments.withdraw(id);
    return notices.done("Withdrew code " + id + ".", PATH);
  }
}
