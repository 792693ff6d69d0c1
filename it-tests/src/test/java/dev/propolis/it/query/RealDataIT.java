package dev.propolis.it.query;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.propolis.it.support.Program;
import dev.propolis.query.Query;
import dev.propolis.query.StreamDeclaration;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * {@code stream run} gives DuckDB's rows for the example queries, on the data sets of the paper.
 */
class RealDataIT {
  private static final Path DATA = Program.ROOT.resolve("../shared/data").normalize();
  private static final Path PLUGS = DATA.resolve("debs2014-smartplugs-part1.txt");
  private static final Path TAXIS = DATA.resolve("debs2015-taxi-sorted_data-head.csv");
  private static final Path LAB = DATA.resolve("intel-lab-temperature-day1.txt");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {"topk", "distinct", "join", "winsum", "filter", "power", "load-prediction"})
  void anExampleAgrees(String name) throws Exception {
    assumeTrue(
        Stream.of(PLUGS, TAXIS, LAB).allMatch(Files::exists), "the data sets are not in " + DATA);
    Query query = Query.parse(LocalQuery.example(name));
    List<Object> command =
        new ArrayList<>(List.of("stream", "run", LocalQuery.EXAMPLES.resolve(name + ".sql")));
    try (DuckDb duckDb = new DuckDb()) {
      for (StreamDeclaration stream : query.streams()) {
        command.addAll(List.of("--input", stream.name() + "=" + load(duckDb, stream)));
      }

      duckDb.assertAgrees(
          query, Program.propolis(command.toArray()).succeeded().stdout().lines().skip(1).toList());
    }
  }

  /**
   * Returns the file to run on. The paper's TopK, Join and Filter run on random numbers; here they
   * get each plug's work and its load around 10 W. The lab's file has a column for each mote and no
   * times, so it is turned into events.
   */
  private Path load(DuckDb duckDb, StreamDeclaration stream) throws Exception {
    String plugs = "FROM " + fields(PLUGS);
    String plugTime = "SELECT epoch_ms(f[1]::BIGINT * 1000), ";
    String reading =
        plugTime
            + "f[6]::INT * 10000 + f[5]::INT * 100 + f[4]::INT, f[2]::DECIMAL(9,3) * 1000 - 10000 "
            + plugs;
    duckDb.load(
        stream,
        switch (stream.name()) {
          case "trips" -> "FROM read_csv('" + TAXIS + "', header = false, all_varchar = true)";
          case "plugs" -> plugTime + "f[2], f[3], f[4], f[5], f[6] " + plugs;
          case "commands" -> reading + " WHERE f[3] = '0'";
          case "readings" -> reading + " WHERE f[3] = '1'";
          default ->
              "SELECT TIMESTAMP '2004-02-28' + to_seconds(30 * (n - 1)), generate_subscripts(f, 1), unnest(f) FROM "
                  + fields(LAB);
        });
    if (stream.name().equals("trips") || stream.name().equals("plugs")) {
      return stream.name().equals("trips") ? TAXIS : PLUGS;
    }
    Path file = folder.resolve(stream.name() + ".csv");
    duckDb.execute("COPY (FROM all_" + stream.name() + " ORDER BY ts) TO '" + file + "'");
    return file;
  }

  private static String fields(Path file) {
    return "(SELECT row_number() OVER () AS n, regexp_split_to_array(trim(line), ' +') AS f FROM read_csv('"
        + file
        + "', header = false, delim = '|', columns = {'line': 'VARCHAR'}))";
  }
}
