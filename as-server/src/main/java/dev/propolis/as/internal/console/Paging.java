package dev.propolis.as.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One page of a long list, with the links to its neighbours. */
record Paging<T>(
    List<T> items, int total, int number, Optional<String> previous, Optional<String> next) {
  static final int SIZE = 50;

  /** {@code itemsFrom} returns up to {@link #SIZE} items from an offset. */
  static <T> Paging<T> of(Form form, String path, int total, Function<Integer, List<T>> itemsFrom) {
    int last = Math.max(1, (total + SIZE - 1) / SIZE);
    String asked = form.text("page");
    int number = asked.matches("[1-9][0-9]{0,8}") ? Math.min(Integer.parseInt(asked), last) : 1;
    return new Paging<>(
        itemsFrom.apply((number - 1) * SIZE),
        total,
        number,
        number > 1 ? Optional.of(link(form, path, "page", number - 1)) : Optional.empty(),
        number < last ? Optional.of(link(form, path, "page", number + 1)) : Optional.empty());
  }

  static <T> Paging<T> of(Form form, String path, List<T> all) {
    return of(
        form, path, all.size(), offset -> all.subList(offset, Math.min(all.size(), offset + SIZE)));
  }

  /** Lists those whose names hold the form's search, in any case of letters. */
  static <T> Paging<T> search(Form form, String path, Stream<T> all, Function<T, String> nameOf) {
    String search = form.text("search").toLowerCase(Locale.ROOT);
    return of(
        form,
        path,
        all.filter(each -> nameOf.apply(each).toLowerCase(Locale.ROOT).contains(search)).toList());
  }

  /** Returns a link to another part of the same search. {@code value} must be safe in a URL. */
  static String link(Form form, String path, String parameter, Object value) {
    return Stream.of("search", "show", "client", "broker", "source", "kind")
        .filter(form::has)
        .map(name -> name + "=" + URLEncoder.encode(form.text(name), UTF_8) + "&")
        .collect(Collectors.joining("", path + "?", parameter + "=" + value));
  }

  <R> Paging<R> map(Function<T, R> change) {
    return new Paging<>(items.stream().map(change).toList(), total, number, previous, next);
  }

  public String range() {
    if (total <= SIZE) {
      return total + " in all";
    }
    int first = (number - 1) * SIZE + 1;
    return String.format(
        Locale.ENGLISH, "%,d to %,d of %,d", first, first + items.size() - 1, total);
  }
}
