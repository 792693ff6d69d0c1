package dev.propolis.as.internal.activity;

import dev.propolis.as.internal.store.ActivityDatabase;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Keeps a broker's list within its room. Whichever client takes the largest share of that room
 * gives up its newest connection, so no client keeps one that has less off the list.
 */
record ConnectionRoom(ActivityDatabase database, String audience) {
  private static final int MAX_ROWS = 50_000;

  /** In characters. */
  private static final long MAX_WEIGHT = 8_000_000;

  private static final int ROWS_PER_READ = 500;

  /** The number of some rows, and the characters of their texts. */
  record Use(int rows, long weight) {
    private boolean fits() {
      return rows <= MAX_ROWS && weight <= MAX_WEIGHT;
    }

    private long share() {
      return Math.max(rows * (MAX_WEIGHT / MAX_ROWS), weight);
    }

    private Use without(Row row) {
      return new Use(rows - 1, weight - row.weight());
    }
  }

  private record Row(long id, int weight) {}

  /**
   * A client with what is left of its rows.
   *
   * @param maxId none of them has a higher id
   * @param newest those that have been read, the newest first
   */
  private record Holder(String client, Use use, long maxId, List<Row> newest) {}

  /**
   * Removes rows until the rest fit, and returns what those use. Belongs inside {@link
   * ActivityDatabase#writeFor}.
   */
  Use trim(Use total) {
    if (total.fits()) {
      return total;
    }
    Queue<Holder> holders =
        new PriorityQueue<>(
            Comparator.comparingLong((Holder each) -> each.use().share())
                .thenComparingLong(Holder::maxId)
                .reversed());
    holders.addAll(holders());
    List<Object[]> removed = new ArrayList<>();
    Use left = total;
    while (!left.fits() && !holders.isEmpty()) {
      Holder largest = holders.remove();
      List<Row> newest = largest.newest().isEmpty() ? newestOf(largest) : largest.newest();
      Row row = newest.get(0);
      removed.add(new Object[] {audience, row.id()});
      left = left.without(row);
      if (largest.use().rows() > 1) {
        holders.add(
            new Holder(
                largest.client(),
                largest.use().without(row),
                row.id() - 1,
                newest.subList(1, newest.size())));
      }
    }
    database.batch("DELETE FROM live_connection WHERE audience = ? AND id = ?", removed);
    return left;
  }

  private List<Holder> holders() {
    return database
        .jdbc()
        .sql(
            "SELECT client_name, COUNT(*), SUM(weight), MAX(id) FROM live_connection WHERE audience = ? GROUP BY client_name")
        .param(audience)
        .query(
            (row, index) ->
                new Holder(
                    row.getString(1),
                    new Use(row.getInt(2), row.getLong(3)),
                    row.getLong(4),
                    List.of()))
        .list();
  }

  /** The order is that of the index on the three columns. */
  private List<Row> newestOf(Holder holder) {
    return database
        .jdbc()
        .sql(
            "SELECT id, weight FROM live_connection WHERE client_name = ? AND audience = ? AND id <= ? ORDER BY client_name DESC, audience DESC, id DESC FETCH FIRST ? ROWS ONLY")
        .params(holder.client(), audience, holder.maxId(), ROWS_PER_READ)
        .query((row, index) -> new Row(row.getLong(1), row.getInt(2)))
        .list();
  }
}
