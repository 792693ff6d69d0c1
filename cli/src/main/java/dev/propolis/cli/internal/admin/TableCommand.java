package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.QueryApi;
import dev.propolis.tools.internal.admin.Deployments;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.stream.TableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code propolis stream table}. */
@Command(
    name = "table",
    description = "Replace the rows of a deployed query's lookup table. Its open windows go on.")
public final class TableCommand implements Callable<Integer> {
  @Mixin BrokerOptions where;

  @Parameters(index = "0", paramLabel = "NAME", description = "The query's.")
  String name;

  @Parameters(index = "1", paramLabel = "FILE", description = "CSV with a header, or JSON.")
  Path file;

  @Override
  public Integer call() throws IOException, CommandException {
    Deployments deployments = where.queries();
    List<QueryApi.TableColumn> columns = read(deployments.get(name).sql().orElseThrow(), file);
    Report.query(deployments.replaceTable(name, new QueryApi.Table(columns)));
    return 0;
  }

  static List<QueryApi.TableColumn> read(String sql, Path file)
      throws IOException, CommandException {
    return TableFile.read(sql, file).entrySet().stream()
        .map(column -> new QueryApi.TableColumn(column.getKey(), column.getValue()))
        .toList();
  }
}
