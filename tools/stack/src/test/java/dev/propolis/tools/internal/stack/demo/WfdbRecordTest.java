package dev.propolis.tools.internal.stack.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.propolis.tools.internal.common.CommandException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WfdbRecordTest {
  // Frames (1, -1), (2047, -2048) and (291, 1110).
  private static final byte[] PACKED = HexFormat.of().parseHex("01f0ff" + "ff8700" + "234156");
  private static final String HEADER =
      "r 2 360 3\nr.dat 212 200 11 0 1 2339 0 lead I\nr.dat 212 200 11 0 -1 -939 0 II\n";

  @TempDir Path dir;

  private Recording read(String header) throws Exception {
    Files.write(dir.resolve("r.dat"), PACKED);
    return WfdbRecord.read(Files.writeString(dir.resolve("r.hea"), header));
  }

  @Test
  void unpacksSignedSamplesHoweverTheHeaderWasSaved() throws Exception {
    for (String header :
        List.of(
            HEADER,
            "\uFEFF# title\r\n\r\n" + HEADER.replace("\n", " \r\n"),
            HEADER.replace(' ', '\t'),
            "r 2 360/1\nr.dat 212\nr.dat 212")) {
      Recording recording = read(header);
      assertThat(recording.hertz()).isEqualTo(360);
      assertThat(recording.signals().get(0).samples).containsExactly(1, 2047, 291);
      assertThat(recording.signals().get(1).samples).containsExactly(-1, Recording.MISSING, 1110);
    }
  }

  /**
   * The samples are those that wfdb-python reads, with "-" for NaN. Each checksum is of what is
   * stored.
   */
  @ParameterizedTest
  @CsvSource({
    "16, 0100 feff 0080 ff7f, -2, 1 -2 - 32767",
    "16+3, aabbcc 0100 feff 0080 ff7f, -2, 1 -2 - 32767",
    "61, 0001 fffe 8000 7fff, -2, 1 -2 - 32767",
    "160, 0180 fe7f 0000 ffff, -2, 1 -2 - 32767",
    "80, 81 7e 00 ff, -2, 1 -2 - 127",
    "80x2, 8184 7f7c 8080 ffff, 254, 2 -2 0 127",
    "212:3, 01f0ff 234156, 1401, 1110 - - -",
    "80x2:1+1, aa 8184 7f7c 8080 ffff, 254, -2 0 127 -"
  })
  void readsEachFormatWithItsOffsetSkewAndOversampling(
      String format, String hex, int checksum, String expected) throws Exception {
    Files.write(dir.resolve("f.dat"), HexFormat.of().parseHex(hex.replace(" ", "")));

    short[] samples =
        read("f 1 250 4\nf.dat " + format + " 200 12 0 0 " + checksum).signals().get(0).samples;

    assertThat(
            IntStream.range(0, samples.length)
                .mapToObj(i -> samples[i] == Recording.MISSING ? "-" : String.valueOf(samples[i])))
        .containsExactly(expected.split(" "));
  }

  @Test
  void readsSignalsOfDifferentRatesFromOneFile() throws Exception {
    Files.write(dir.resolve("f.dat"), HexFormat.of().parseHex("818385" + "008287"));

    List<Recording.Signal> signals = read("f 2 250\nf.dat 80x2\nf.dat 80").signals();

    assertThat(signals.get(0).samples).containsExactly(2, Recording.MISSING);
    assertThat(signals.get(1).samples).containsExactly(5, 7);
  }

  @Test
  void readsAnOddNumberOfSamples() throws Exception {
    Files.write(dir.resolve("odd.dat"), Arrays.copyOf(PACKED, 5));
    assertThat(read("odd 1 250 3\nodd.dat 212").signals().get(0).samples)
        .containsExactly(1, -1, 2047);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "212 | 516 | line 2: the format is '516'",
        "212 200 11 0 1 | 80 200 11 0 1 | different formats",
        "212 | 212+99 | cut short",
        "2339 | 2340 | checksum for lead I",
        "360 3 | 360 4 | cut short",
        "360 | 321,25 | sampling frequency",
        "r 2 | r 3 | 3 signals, but 2",
        "r 2 | r/2 2 | several segments",
        "r 2 360 3 | r,2,360,3 | set off by spaces",
        "r.dat | ../r.dat | beside the header"
      })
  void namesTheFault(String good, String bad, String message) {
    assertThatThrownBy(() -> read(HEADER.replace(good, bad)))
        .isInstanceOf(CommandException.class)
        .hasMessageContaining(message);
  }

  @Test
  void readsMitBihRecord100() throws Exception {
    Path header = Path.of("../../../shared/data/100.hea");
    assumeTrue(Files.exists(header), "MIT-BIH record 100 is not beside the checkout");
    Recording recording = WfdbRecord.read(header);
    assertThat(recording.length()).isEqualTo(650_000);
    assertThat(recording.signals())
        .extracting(signal -> signal.name + " " + signal.samples[0])
        .containsExactly("MLII 995", "V5 1011");
  }
}
