package dev.propolis.tools.internal.stream;

import dev.propolis.protocol.stream.Column;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.util.List;

/** Where verified results go. */
public interface ResultOutput {
  /** Makes the output, once the query's columns are known. */
  interface Factory {
    ResultOutput open(List<Column> columns, boolean hasWindows);

    /** For a manifest that a verifier has accepted. */
    default ResultOutput open(byte[] manifest) throws CommandException {
      Program program = CommandException.checked("", () -> Manifest.read(manifest).program());
      return open(program.columns(), !program.windows().isPaced());
    }
  }

  /** Returns how many rows the result has. */
  int print(WindowResult result) throws IOException;

  void print(ViolationException outage) throws IOException;

  void finish() throws IOException;
}
