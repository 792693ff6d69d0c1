package dev.propolis.tee.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** The native methods check their own arguments, whatever Java has checked before. */
class NativeTeeTest {
  @BeforeAll
  static void load() throws NativeFailure {
    NativeLibraries.loadJni(Path.of("target/dist/native"));
  }

  private static void assertRefused(Executable call) {
    assertThat(assertThrows(NativeFailure.class, call).code())
        .isEqualTo(ResultCode.BAD_PARAMETERS.code());
  }

  @Test
  void nullArgumentsThrow() {
    assertRefused(() -> NativeTee.openContext(null, null));
    assertRefused(() -> NativeTee.openSession(0, 0, 0, new byte[0], 1));
    assertRefused(() -> NativeTee.invoke(0, 1, new byte[0][]));
  }

  @Test
  void closingNothingDoesNothing() {
    assertThatCode(() -> NativeTee.closeSession(0)).doesNotThrowAnyException();
    assertThatCode(() -> NativeTee.closeContext(0)).doesNotThrowAnyException();
  }
}
