package dev.propolis.as.internal.console;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.http.RefusalHandler;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.servlet.View;

/** Answers a failed request with a page that reveals nothing of the server's inside. */
@ControllerAdvice(basePackageClasses = Failures.class)
@Order(Ordered.HIGHEST_PRECEDENCE)
@WhenConsoleIsOn
class Failures {
  @ExceptionHandler
  View answer(Exception failure) {
    return pageFor(failure);
  }

  static Page pageFor(Exception failure) {
    if (failure instanceof Refusal refusal) {
      return new Page(
              "failure", refusal.status() == HttpStatus.NOT_FOUND.value() ? "Not found" : "Refused")
          .refusing(refusal);
    }
    return new Page("failure", "Failed").refusing(RefusalHandler.report(failure));
  }
}
