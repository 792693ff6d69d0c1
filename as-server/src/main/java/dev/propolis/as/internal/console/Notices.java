package dev.propolis.as.internal.console;

import java.time.Instant;
import java.util.Optional;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.View;

/** Reports a change on the page that follows it, so that reloading that page repeats nothing. */
@Component
@WhenConsoleIsOn
record Notices(Sessions sessions) {

  View done(String notice, String next) {
    sessions.leaveNotice(SessionFilter.person().orElseThrow(), notice);
    return new Redirect(next);
  }

  /** Adds how long a hostile broker's host could hold the change off. */
  View done(String notice, Optional<Instant> olderGrantsExpireAt, String next) {
    return done(notice + new Wording().olderGrants(olderGrantsExpireAt), next);
  }
}
