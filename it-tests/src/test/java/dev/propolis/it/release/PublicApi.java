package dev.propolis.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.JavadocLikePackageFilter;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The packages without {@code internal} in their name, in the libraries of a built command. */
final class PublicApi {
  private PublicApi() {}

  /** Returns what would keep a program for the earlier libraries from compiling or linking. */
  static List<String> breaks(Path earlier, Path later) throws IOException {
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.getFilters().getExcludes().add(new JavadocLikePackageFilter("*.internal", false));
    options.getClassPathEntries().addAll(jars(later).stream().map(Path::toString).toList());
    List<JApiClass> classes = new JarArchiveComparator(options).compare(ours(earlier), ours(later));
    assertThat(classes)
        .map(JApiClass::getFullyQualifiedName)
        .contains("dev.propolis.client.PropolisClient");

    List<String> breaks = new ArrayList<>();
    for (JApiClass type : classes) {
      type.getCompatibilityChanges().stream()
          .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
          .forEach(change -> breaks.add(type.getFullyQualifiedName() + " " + change.getType()));
      Stream.<List<? extends JApiCompatibility>>of(
              type.getConstructors(), type.getMethods(), type.getFields())
          .flatMap(List::stream)
          .filter(member -> !member.isBinaryCompatible() || !member.isSourceCompatible())
          .filter(member -> !takesAnInternalType(member))
          .forEach(member -> breaks.add(member.toString()));
    }
    return breaks;
  }

  /** No program could have called it without using what is not API. */
  private static boolean takesAnInternalType(JApiCompatibility member) {
    return member instanceof JApiBehavior call
        && call.getParameters().stream().anyMatch(each -> each.getType().contains(".internal."));
  }

  private static List<JApiCmpArchive> ours(Path lib) throws IOException {
    return jars(lib).stream()
        .filter(jar -> jar.getFileName().toString().matches("propolis-(?!cli-).*"))
        .map(jar -> new JApiCmpArchive(jar.toFile(), "0"))
        .toList();
  }

  private static List<Path> jars(Path lib) throws IOException {
    try (Stream<Path> files = Files.list(lib)) {
      return files.toList();
    }
  }
}
