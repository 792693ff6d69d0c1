package dev.propolis.tee;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loading the libraries. The contract suite in it-tests covers everything that needs a TEE. */
class TeeContextTest {
  private static final Path NATIVE_DIR = Path.of("target/dist/native");
  private static final String JNI_LIBRARY = "libpropolis-tee-jni.so";
  private static final String MISSING_LIBRARY = "libpropolis-no-such-client.so";
  private static final int ELF_MACHINE_OFFSET = 18;

  @TempDir Path folder;

  @Test
  void aMissingJniLibraryIsNamed() {
    TeeException failure =
        assertThrows(TeeException.class, () -> TeeContext.optee(folder, MISSING_LIBRARY));
    assertThat(failure).hasMessageContainingAll(folder.toString(), JNI_LIBRARY);
    assertThat(failure.code()).isEqualTo(0xFFFF0008);
    assertThat(failure.isTargetDead()).isFalse();
  }

  @Test
  void aMissingSimulatorIsNamed() {
    assertThat(assertThrows(TeeException.class, () -> TeeContext.simulator(NATIVE_DIR, folder)))
        .hasMessageContaining("libpropolis-tee-simulator.so");
  }

  @Test
  void aMissingClientLibraryIsNamed() {
    assertThat(
            assertThrows(TeeException.class, () -> TeeContext.optee(NATIVE_DIR, MISSING_LIBRARY)))
        .hasMessageContainingAll(MISSING_LIBRARY, "ITEM_NOT_FOUND");
  }

  @Test
  void aLibraryWithoutTheClientApiIsRefused() {
    assertThat(assertThrows(TeeException.class, () -> TeeContext.optee(NATIVE_DIR, "libm.so.6")))
        .hasMessageContainingAll("libm.so.6", "TEEC_InitializeContext", "BAD_FORMAT");
  }

  @Test
  void badArgumentsThrow() {
    assertThrows(NullPointerException.class, () -> TeeContext.optee(null, MISSING_LIBRARY));
    assertThrows(NullPointerException.class, () -> TeeContext.optee(NATIVE_DIR, null));
    assertThrows(NullPointerException.class, () -> TeeContext.simulator(NATIVE_DIR, null));
    assertThrows(IllegalArgumentException.class, () -> TeeContext.optee(NATIVE_DIR, ""));
    assertThrows(IllegalArgumentException.class, () -> TeeContext.optee(NATIVE_DIR, "a\0b"));
  }

  @Test
  void eachClassLoaderGetsTheJniLibrary() throws Exception {
    for (int reload = 0; reload < 2; reload++) {
      // Only the JNI library can have asked the system's loader for the file.
      assertThat(failureInNewClassLoader(NATIVE_DIR))
          .hasMessageContaining(MISSING_LIBRARY + ": cannot open shared object file");
    }
  }

  @Test
  void aJniLibraryForAnotherMachineIsAnExceptionAndNotAnError() throws Exception {
    String platform = "linux-" + System.getProperty("os.arch").replace("amd64", "x86_64");
    byte[] library = Files.readAllBytes(NATIVE_DIR.resolve(platform).resolve(JNI_LIBRARY));
    library[ELF_MACHINE_OFFSET] = 0;
    Files.write(Files.createDirectory(folder.resolve(platform)).resolve(JNI_LIBRARY), library);
    assertThat(failureInNewClassLoader(folder))
        .hasMessageContainingAll(folder.toString(), JNI_LIBRARY);
  }

  private static Throwable failureInNewClassLoader(Path nativeDir) throws Exception {
    URL classes = TeeContext.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader())) {
      Method optee =
          loader.loadClass(TeeContext.class.getName()).getMethod("optee", Path.class, String.class);
      Throwable failure =
          assertThrows(
                  InvocationTargetException.class,
                  () -> optee.invoke(null, nativeDir, MISSING_LIBRARY))
              .getCause();
      assertThat(failure.getClass().getName()).isEqualTo(TeeException.class.getName());
      return failure;
    }
  }
}
