package dev.propolis.as.internal.store;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Reads the rows of many clients with one statement, since a change holds the ledger's lock while
 * it works.
 */
public final class Batches {
  /** H2 compares each row that it finds with the statement's names one by one. */
  private static final int SIZE = 250;

  private Batches() {}

  /** Cuts a list into parts that suit one statement. None is empty. */
  public static <T> List<List<T>> of(List<T> all) {
    return IntStream.iterate(0, from -> from < all.size(), from -> from + SIZE)
        .mapToObj(from -> all.subList(from, Math.min(all.size(), from + SIZE)))
        .toList();
  }

  /** Returns the rows, in their order, by the value that they have in {@code column}. */
  public static <T> Map<String, List<T>> byColumn(
      String column, JdbcClient.StatementSpec select, RowMapper<T> reader) {
    Map<String, List<T>> found = new HashMap<>();
    select
        .query((row, index) -> Map.entry(row.getString(column), reader.mapRow(row, index)))
        .list()
        .forEach(
            each ->
                found
                    .computeIfAbsent(each.getKey(), key -> new ArrayList<>())
                    .add(each.getValue()));
    return found;
  }
}
