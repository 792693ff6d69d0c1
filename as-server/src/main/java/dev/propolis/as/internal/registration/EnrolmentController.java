package dev.propolis.as.internal.registration;

import dev.propolis.adminapi.internal.ClientApi.EnrolmentList;
import dev.propolis.adminapi.internal.ClientApi.IssuedEnrolment;
import dev.propolis.adminapi.internal.ClientApi.NewEnrolment;
import dev.propolis.adminapi.internal.CommonApi.Done;
import java.time.Duration;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes for enrolment codes. */
@RestController
@RequestMapping("/admin/v1/enrolments")
record EnrolmentController(Enrolments enrolments) {

  /** Issue a one-time enrolment code. */
  @PostMapping
  @ResponseStatus(HttpStatus.CREATED)
  IssuedEnrolment issueEnrolment(@RequestBody(required = false) NewEnrolment request) {
    return enrolments.issue(
        request.name(),
        request.roles().stream().distinct().toList(),
        request.expiresIn().map(Duration::ofSeconds).orElse(Duration.ofDays(1)));
  }

  /** List the live codes. */
  @GetMapping
  EnrolmentList listEnrolments() {
    return new EnrolmentList(enrolments.live());
  }

  /** Withdraw a code. */
  @DeleteMapping("/{id}")
  Done withdrawEnrolment(@PathVariable String id) {
    enrolments.withdraw(id);
    return new Done();
  }
}
