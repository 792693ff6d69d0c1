package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.AdminJson;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import tools.jackson.core.json.JsonWriteFeature;

/** The option that turns a listing into JSON, with the members that the admin API has. */
final class JsonOption {
  @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print a listing as JSON.")
  boolean wanted;

  /** Prints a line for each item, or else one array of them all. */
  <T> void list(List<T> items, Function<? super T, String> line) {
    show(items, () -> items.stream().map(line).forEach(System.out::println));
  }

  /** Prints the value as JSON, or else leaves the printing to {@code inWords}. */
  void show(Object value, Runnable inWords) {
    if (wanted) {
      // Escaped, since a broker's words could otherwise steer a terminal.
      System.out.println(
          AdminJson.MAPPER
              .writer()
              .with(JsonWriteFeature.ESCAPE_NON_ASCII)
              .writeValueAsString(value));
    } else {
      inWords.run();
    }
  }
}
