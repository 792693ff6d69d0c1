package dev.propolis.it.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the compiled main classes to one direction, between modules and between packages. */
class ArchitectureIT {
  private static final Path ROOT = Path.of(System.getProperty("propolis.root"));
  private static final String PREFIX = "dev.propolis.";

  /** Each names all that it may use. Java lets it name only those above it. */
  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  enum Part {
    PROTOCOL("protocol", "protocol"),
    STORAGE("storage", "storage"),
    TLS("tls", "tls", PROTOCOL),
    JNI_TEE("jni-tee", "tee", PROTOCOL),
    STREAM_QUERY("stream-query", "query", PROTOCOL),
    STREAM_ENGINE("stream-engine", "engine", PROTOCOL, STORAGE, JNI_TEE, STREAM_QUERY),
    ADMIN_API("admin-api", "adminapi", PROTOCOL, STREAM_QUERY),
    AS_SERVER("as-server", "as", PROTOCOL, STORAGE, STREAM_QUERY, ADMIN_API),
    EXTENSION(
        "hivemq-extension",
        "extension",
        PROTOCOL,
        STORAGE,
        TLS,
        JNI_TEE,
        STREAM_QUERY,
        STREAM_ENGINE),
    CLIENT("client", "client", PROTOCOL, STORAGE, TLS),
    STREAM_CONSUMER("stream-consumer", "consumer", PROTOCOL, STREAM_QUERY, CLIENT),
    PROXY("proxy", "proxy", PROTOCOL, STORAGE, STREAM_QUERY, CLIENT, STREAM_CONSUMER),
    COMMON("tools/common", "tools.internal.common", PROTOCOL, STORAGE),
    ADMIN("tools/admin", "tools.internal.admin", PROTOCOL, TLS, ADMIN_API, COMMON),
    INSTALL(
        "tools/install",
        "tools.internal.install",
        PROTOCOL,
        TLS,
        EXTENSION,
        ADMIN_API,
        COMMON,
        ADMIN),
    STACK(
        "tools/stack",
        "tools.internal.stack",
        PROTOCOL,
        STORAGE,
        TLS,
        STREAM_QUERY,
        CLIENT,
        ADMIN_API,
        COMMON,
        ADMIN),
    STREAM(
        "tools/stream",
        "tools.internal.stream",
        PROTOCOL,
        STORAGE,
        JNI_TEE,
        STREAM_QUERY,
        STREAM_ENGINE,
        CLIENT,
        COMMON),
    BRIDGE("tools/bridge", "tools.internal.bridge", PROTOCOL, TLS, CLIENT, COMMON, ADMIN),
    KAFKA(
        "tools/kafka",
        "tools.internal.kafka",
        PROTOCOL,
        STREAM_QUERY,
        CLIENT,
        COMMON,
        ADMIN,
        STREAM,
        BRIDGE),
    CLI(
        "cli",
        "cli",
        PROTOCOL,
        STREAM_QUERY,
        STREAM_ENGINE,
        CLIENT,
        ADMIN_API,
        COMMON,
        ADMIN,
        INSTALL,
        STACK,
        STREAM,
        BRIDGE,
        KAFKA,
        PROXY);

    private final String folder;
    private final String rootPackage;
    private final List<Part> uses;

    Part(String folder, String rootPackage, Part... uses) {
      this.folder = folder;
      this.rootPackage = PREFIX + rootPackage;
      this.uses = List.of(uses);
    }

    boolean holds(JavaClass type) {
      return type.getName().startsWith(rootPackage + ".");
    }

    boolean mayUse(JavaClass type) {
      return !type.getName().startsWith(PREFIX)
          || holds(type)
          || uses.stream().anyMatch(used -> used.holds(type));
    }
  }

  @ParameterizedTest
  @EnumSource
  void moduleHasNoPackageCycleAndUsesOnlyTheModulesBelowIt(Part module) {
    JavaClasses classes =
        new ClassFileImporter().importPath(ROOT.resolve(module.folder).resolve("target/classes"));

    assertThat(classes).isNotEmpty().allMatch(module::holds, "is in " + module.rootPackage);
    assertThat(
            classes.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> !module.mayUse(use.getTargetClass().getBaseComponentType()))
                .map(Dependency::getDescription))
        .isEmpty();
    // The client's released package has both its entry points and the values that all parts use.
    String packages =
        module == Part.CLIENT ? module.rootPackage + ".internal.(**)" : PREFIX + "(**)";
    slices().matching(packages).should().beFreeOfCycles().check(classes);
  }

  @Test
  void protocolDoesNoIo() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.(nio\\.(file|channels)\\..*|io\\.File.*|net\\.(http\\..*|.*Socket.*))")
        .check(new ClassFileImporter().importPath(ROOT.resolve("protocol/target/classes")));
  }
}
