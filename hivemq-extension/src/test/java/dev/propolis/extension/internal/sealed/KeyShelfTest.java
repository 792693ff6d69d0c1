package dev.propolis.extension.internal.sealed;

import static dev.propolis.extension.internal.sealed.RelayInstanceTest.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.EngineSettings;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.protocol.internal.sealed.RelayAnswer;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeyShelfTest {
  private static final int OK = 0;
  private static final int GRANT_EXPIRED = 6;
  private static final int INTERNAL = 14;
  private static final int SLOT_OFFSET = 8;

  private final List<Integer> written = new ArrayList<>();
  private int status = OK;
  private Runnable duringSave = () -> {};

  private final class Storage implements RelayChannel {
    @Override
    public List<RelayAnswer> call(List<RelayOperation> operations) throws IOException {
      written.add(
          ByteBuffer.wrap(RelayBatch.encodeRequest(operations)).getShort(SLOT_OFFSET) & 0xFFFF);
      duringSave.run();
      try {
        return RelayBatch.parseResponse(
            new WireWriter().u16(1).u8(status).bytes32(new byte[0]).toByteArray(), 1);
      } catch (FormatException e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public void close() {}
  }

  private static List<ClientKey> hold(KeyShelf shelf, int count) throws FormatException {
    List<ClientKey> keys = new ArrayList<>();
    while (keys.size() < count) {
      keys.add(key());
    }
    keys.forEach(shelf::hold);
    return keys;
  }

  /** Stops when no key is left to save, or the shelf rests after a failure. */
  private void saveAll(KeyShelf shelf) throws IOException {
    while (shelf.untilNextSave().filter(wait -> wait.toMinutes() < 5).isPresent()) {
      shelf.saveNext(new Storage());
    }
  }

  @Test
  void nothingIsWrittenUntilKeysOutnumberTheCache() throws Exception {
    KeyShelf shelf = new KeyShelf(0, 8, 2);
    hold(shelf, 2);
    assertThat(shelf.untilNextSave()).isEmpty();

    hold(shelf, 1);
    saveAll(shelf);
    assertThat(written).containsExactly(0, 1, 2);
  }

  @Test
  void instancesShareNoSlotAndWriteNoneWhenStorageIsOff() throws Exception {
    for (boolean storesKeys : List.of(false, true)) {
      KeyShelf shelf =
          KeyShelf.forInstance(
              1, new ExtensionConfig.Tee(true, "", 2, 1, storesKeys, 0, EngineSettings.DEFAULT, 0));
      hold(shelf, 2);
      saveAll(shelf);
    }
    assertThat(written).containsExactly(32_768, 32_769);
  }

  @Test
  void slotIsReusedOnceItsLastHolderHasGone() throws Exception {
    KeyShelf shelf = new KeyShelf(0, 8, 1);
    ClientKey shared = hold(shelf, 2).get(0);
    shelf.hold(shared);
    saveAll(shelf);

    assertThat(shelf.release(shared)).isFalse();
    assertThat(shelf.load(shared)).isPresent();
    assertThat(shelf.release(shared)).isTrue();
    assertThat(shelf.load(shared)).isEmpty();
    hold(shelf, 1);
    saveAll(shelf);
    assertThat(written).containsExactly(0, 1, 0);
  }

  @Test
  void keyThatLeavesDuringItsWriteGivesItsSlotBack() throws Exception {
    KeyShelf shelf = new KeyShelf(0, 8, 1);
    ClientKey leaver = hold(shelf, 3).get(0);
    duringSave = () -> shelf.release(leaver);
    shelf.saveNext(new Storage());
    duringSave = () -> {};
    saveAll(shelf);

    assertThat(shelf.load(leaver)).isEmpty();
    assertThat(written).containsExactly(0, 0, 1);
  }

  @Test
  void keyBeyondTheLastSlotIsLeftToItsHello() throws Exception {
    KeyShelf shelf = new KeyShelf(0, 2, 1);
    ClientKey last = hold(shelf, 3).get(2);
    saveAll(shelf);

    assertThat(written).containsExactly(0, 1);
    assertThat(shelf.load(last)).isEmpty();
  }

  @Test
  void refusedHelloIsNotTriedAgainAndIsNoFaultOfStorage() throws Exception {
    KeyShelf shelf = new KeyShelf(0, 8, 1);
    ClientKey key = hold(shelf, 2).get(0);
    status = GRANT_EXPIRED;
    saveAll(shelf);

    assertThat(written).containsExactly(0, 1);
    assertThat(shelf.load(key)).isEmpty();
  }

  @Test
  void storageThatTakesNoKeyIsNeitherWrittenNorReadForAWhile() throws Exception {
    KeyShelf shelf = new KeyShelf(0, 8, 1);
    ClientKey saved = hold(shelf, 2).get(0);
    saveAll(shelf);
    status = INTERNAL;
    hold(shelf, 2);
    saveAll(shelf);

    assertThat(written).containsExactly(0, 1, 2);
    assertThat(shelf.load(saved)).isEmpty();
    assertThat(shelf.untilNextSave().orElseThrow()).isGreaterThan(Duration.ofMinutes(5));
  }
}
