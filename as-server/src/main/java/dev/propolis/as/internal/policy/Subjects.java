package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.http.Refusal;
import java.util.Arrays;

/** Reads the subjects that routes and forms name. */
public final class Subjects {
  private Subjects() {}

  public static Subject fromRoute(String plural, String name) {
    return Arrays.stream(Subject.Kind.values())
        .filter(kind -> kind.plural().equals(plural))
        .findFirst()
        .map(kind -> new Subject(kind, name))
        .orElseThrow(() -> Refusal.notFound("There is no such route."));
  }
}
