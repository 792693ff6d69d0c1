package dev.propolis.as.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.springframework.util.StringUtils;

/** The Javadoc of the controllers and records, which the JDK's parser takes from their sources. */
final class SourceComments {
  private final Map<String, String> comments = new HashMap<>();

  SourceComments() throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8);
        Stream<Path> records = Files.walk(Path.of("../admin-api/src/main/java"));
        Stream<Path> server = Files.walk(Path.of("src/main/java"))) {
      List<Path> sources =
          Stream.concat(
                  records.filter(file -> file.toString().endsWith(".java")),
                  server.filter(file -> file.toString().endsWith("Controller.java")))
              .toList();
      JavacTask task =
          (JavacTask)
              compiler.getTask(
                  null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
      for (CompilationUnitTree source : task.parse()) {
        new Collector(Trees.instance(task)).scan(source, "");
      }
    }
  }

  /** Returns the text before the tags, or null. */
  String of(Class<?> type) {
    return find(type.getSimpleName(), "^(.*?)(?: @param .*)?$");
  }

  String of(RecordComponent member) {
    return find(
        member.getDeclaringRecord().getSimpleName(),
        "@param " + member.getName() + " (.*?)(?: @param .*)?$");
  }

  String of(Method method) {
    return find(method.getDeclaringClass().getSimpleName() + "." + method.getName(), "^(.*?)\\.?$");
  }

  private String find(String key, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(comments.getOrDefault(key, ""));
    return found.find() && !found.group(1).isEmpty()
        ? StringUtils.capitalize(found.group(1))
        : null;
  }

  private final class Collector extends TreePathScanner<Void, String> {
    private final Trees trees;

    Collector(Trees trees) {
      this.trees = trees;
    }

    @Override
    public Void visitClass(ClassTree type, String outer) {
      keep(type.getSimpleName().toString());
      return super.visitClass(type, type.getSimpleName().toString());
    }

    @Override
    public Void visitMethod(MethodTree method, String type) {
      keep(type + "." + method.getName());
      return null;
    }

    private void keep(String key) {
      String comment = trees.getDocComment(getCurrentPath());
      if (comment != null) {
        comments.put(
            key, comment.strip().replaceAll("\\s+", " ").replaceAll("\\{@code (.*?)}", "`$1`"));
      }
    }
  }
}
