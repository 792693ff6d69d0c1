package dev.propolis.as.internal.http;

import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * One page of a listing.
 *
 * @param continuesAfter its last item, if there are more
 */
public record Slice<T>(List<T> items, Optional<T> continuesAfter) {
  public static final int MAX_SIZE = 1000;

  /** {@code limit} is the request's parameter, and {@code first} finds that many items at most. */
  public static <T> Slice<T> fetch(String limit, IntFunction<List<T>> first) {
    if (!limit.matches("[1-9][0-9]{0,3}") || Integer.parseInt(limit) > MAX_SIZE) {
      throw Refusal.invalidRequest("The limit must be from 1 to " + MAX_SIZE + ".");
    }
    return of(Integer.parseInt(limit), first);
  }

  public static <T> Slice<T> of(int size, IntFunction<List<T>> first) {
    List<T> found = first.apply(size + 1);
    return found.size() > size
        ? new Slice<>(found.subList(0, size), Optional.of(found.get(size - 1)))
        : new Slice<>(found, Optional.empty());
  }
}
