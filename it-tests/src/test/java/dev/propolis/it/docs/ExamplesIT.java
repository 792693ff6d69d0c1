package dev.propolis.it.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.propolis.it.support.Program;
import dev.propolis.query.Query;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the documentation's Java and SQL. It starts no stack. */
class ExamplesIT {
  /** What the examples leave to the reader. */
  private static final String SURROUNDINGS =
      """
      import static dev.propolis.query.Expression.*;
      import dev.propolis.client.*;
      import dev.propolis.client.stream.*;
      import dev.propolis.consumer.*;
      import dev.propolis.protocol.*;
      import dev.propolis.protocol.stream.*;
      import dev.propolis.query.*;
      import dev.propolis.tls.*;
      import java.math.*;
      import java.nio.file.*;
      import java.time.*;
      import java.util.*;
      import javax.net.ssl.*;

      abstract class %s {
        interface Keys {
          Optional<byte[]> find(byte[] identity);
          boolean isKnown(java.security.PublicKey key);
        }
        byte[] samples, silence;
        Path file;
        PropolisClient client;
        StreamDeclaration plugs;
        TrustManager[] trust;
        KeyManager[] managers;
        Keys keys;
        abstract void show(Object... values);
        abstract void store(Object... values);
        abstract void alarm(Object... values);
        abstract boolean isOnThisWard(Object peer);

        void example() throws Exception {
      %s
        }
      }
      """;

  @Test
  void javaExamplesCompile(@TempDir Path temp) throws IOException {
    List<String> sources = new ArrayList<>();
    for (Page page : Page.all()) {
      for (String example : page.blocks("java")) {
        String name = page.name().replaceAll("\\W", "_") + sources.size();
        sources.add(
            Files.writeString(temp.resolve(name + ".java"), SURROUNDINGS.formatted(name, example))
                .toString());
      }
    }
    assertThat(sources).isNotEmpty();
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    String[] arguments =
        Stream.concat(
                Stream.of("-proc:none", "-cp", System.getProperty("java.class.path")),
                sources.stream())
            .toArray(String[]::new);
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments))
        .as(() -> errors.toString(UTF_8))
        .isZero();
  }

  @Test
  void sqlExamplesCompile() throws IOException {
    Map<String, String> queries = new TreeMap<>();
    for (Page page : Page.all()) {
      // The others are for the server's database.
      page.blocks("sql").stream()
          .filter(sql -> sql.contains("CREATE STREAM"))
          .forEach(sql -> queries.put(page.name() + " " + queries.size(), sql));
    }
    assertThat(queries).isNotEmpty();
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(Program.ROOT.resolve("examples/queries"))) {
      for (Path file : files) {
        queries.put(file.toString(), Files.readString(file));
      }
    }
    queries.forEach(
        (source, sql) ->
            assertThatCode(() -> Query.parse(sql)).as(source).doesNotThrowAnyException());
  }
}
