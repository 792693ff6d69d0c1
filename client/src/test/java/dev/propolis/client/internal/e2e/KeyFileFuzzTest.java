package dev.propolis.client.internal.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.mutation.annotation.NotNull;
import dev.propolis.client.PropolisException;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.KeyDelivery;
import dev.propolis.protocol.internal.e2e.PayloadKey;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A key file holds what peers have sent. Whatever is in it is read, or refused with our exception.
 */
class KeyFileFuzzTest {
  @TempDir static Path folder;

  /** Returns a whole file, each of its entries, and in the build damaged copies of those. */
  static Stream<Arguments> keyFiles() throws Exception {
    OwnOffer offer =
        TestPeers.offer(new TestPeers().of("desk", "e2e/#"), "desk", TestPeers.NOW, "e2e/#");
    HeldKey key =
        new HeldKey(
            "bed",
            "e2e/1",
            offer.offer().credential(),
            new KeyDelivery.Contents(
                PayloadKey.generate(),
                Bytes.copyOf(new byte[Provenance.RUN_SIZE]),
                1,
                SigningKey.generate().verifyingKey()),
            TestPeers.NOW,
            TestPeers.NOW);
    Path path = folder.resolve("seed");
    new KeyFile(path).replace(List.of(offer), List.of(key));
    byte[] whole = Files.readAllBytes(path);
    List<byte[]> seeds = new ArrayList<>(List.of(whole));
    for (WireReader file = WireReader.object(ObjectType.KEY_FILE, whole);
        file.remaining() > 0;
        file.u64()) {
      seeds.add(file.bytes32());
    }
    Stream<byte[]> damaged =
        System.getenv("JAZZER_FUZZ") != null
            ? Stream.empty()
            : seeds.stream().skip(1).flatMap(KeyFileFuzzTest::flips);
    return Stream.concat(seeds.stream(), damaged).map(bytes -> Arguments.of((Object) bytes));
  }

  @MethodSource
  @FuzzTest
  void keyFiles(byte @NotNull [] input) throws IOException {
    read(input);
    // As one entry with the right checksum, which no mutation would find.
    CRC32 checksum = new CRC32();
    checksum.update(input);
    read(
        WireWriter.object(ObjectType.KEY_FILE)
            .bytes32(input)
            .u64(checksum.getValue())
            .toByteArray());
  }

  private static Stream<byte[]> flips(byte[] seed) {
    return IntStream.iterate(0, at -> at < seed.length, at -> at + 5)
        .mapToObj(
            at -> {
              byte[] flipped = seed.clone();
              flipped[at] ^= (byte) (1 << (at % Byte.SIZE));
              return flipped;
            });
  }

  private static void read(byte[] content) throws IOException {
    KeyFile file = new KeyFile(Files.write(folder.resolve("keys"), content));
    try {
      file.read(offer -> {}, key -> {});
    } catch (PropolisException e) {
      assertThat(e).hasCauseInstanceOf(FormatException.class);
    }
  }
}
