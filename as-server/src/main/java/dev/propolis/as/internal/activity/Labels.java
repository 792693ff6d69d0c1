package dev.propolis.as.internal.activity;

import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.as.internal.http.Refusal;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a request's parameter that names a constant. */
final class Labels {
  private Labels() {}

  /** Returns nothing for an empty text. */
  static <T> Optional<T> parse(String parameter, String text, T[] constants) {
    Optional<T> found =
        Stream.of(constants).filter(each -> AdminJson.label(each).equals(text)).findFirst();
    if (found.isEmpty() && !text.isEmpty()) {
      throw Refusal.invalidRequest(
          "The "
              + parameter
              + " must be one of "
              + Stream.of(constants).map(AdminJson::label).collect(Collectors.joining(", "))
              + ".");
    }
    return found;
  }
}
