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

class InstanceKeysTest {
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
      written.add(ByteBuffer.wrap(Requests.toRelay(operations)).getShort(SLOT_OFFSET) & 0xFFFF);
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

  private static List<ClientKey> hold(InstanceKeys instanceKeys, int count) throws Exception {
    List<ClientKey> keys = new ArrayList<>();
    while (keys.size() < count) {
      keys.add(key());
    }
    keys.forEach(instanceKeys::hold);
    return keys;
  }

  /** Stops when no key is left to save, or storage rests after a failure. */
  private void saveAll(InstanceKeys instanceKeys) throws IOException {
    while (instanceKeys.untilNextSave().filter(wait -> wait.toMinutes() < 5).isPresent()) {
      instanceKeys.saveNext(new Storage());
    }
  }

  @Test
  void nothingIsWrittenUntilKeysOutnumberTheCache() throws Exception {
    InstanceKeys instanceKeys = new InstanceKeys(0, 8, 2);
    hold(instanceKeys, 2);
    assertThat(instanceKeys.untilNextSave()).isEmpty();

    hold(instanceKeys, 1);
    saveAll(instanceKeys);
    assertThat(written).containsExactly(0, 1, 2);
  }

  @Test
  void keysAreWrittenOnceTheyMayExceedTheCachesBytes() throws Exception {
    InstanceKeys instanceKeys = new InstanceKeys(0, 8, RelayBatch.MAX_CACHED_KEYS);
    hold(instanceKeys, RelayBatch.MAX_CACHED_BYTES / key().hello().length);
    assertThat(instanceKeys.untilNextSave()).isEmpty();

    ClientKey last = hold(instanceKeys, 1).get(0);
    assertThat(instanceKeys.untilNextSave()).isPresent();
    instanceKeys.release(last);
    assertThat(instanceKeys.untilNextSave()).isEmpty();
  }

  @Test
  void instancesShareNoSlotAndWriteNoneWhenStorageIsOff() throws Exception {
    for (boolean storesKeys : List.of(false, true)) {
      InstanceKeys instanceKeys =
          InstanceKeys.forInstance(
              1, new ExtensionConfig.Tee(true, "", 2, 1, storesKeys, 0, EngineSettings.DEFAULT, 0));
      hold(instanceKeys, 2);
      saveAll(instanceKeys);
    }
    assertThat(written).containsExactly(32_768, 32_769);
  }

  @Test
  void slotIsReusedOnceItsLastHolderHasGone() throws Exception {
    InstanceKeys instanceKeys = new InstanceKeys(0, 8, 1);
    ClientKey shared = hold(instanceKeys, 2).get(0);
    instanceKeys.hold(shared);
    saveAll(instanceKeys);

    assertThat(instanceKeys.release(shared)).isFalse();
    assertThat(instanceKeys.load(shared)).isPresent();
    assertThat(instanceKeys.release(shared)).isTrue();
    assertThat(instanceKeys.load(shared)).isEmpty();
    hold(instanceKeys, 1);
    saveAll(instanceKeys);
    assertThat(written).containsExactly(0, 1, 0);
  }

  @Test
  void keyThatLeavesDuringItsWriteGivesItsSlotBack() throws Exception {
    InstanceKeys instanceKeys = new InstanceKeys(0, 8, 1);
    ClientKey leaver = hold(instanceKeys, 3).get(0);
    duringSave = () -> instanceKeys.release(leaver);
    instanceKeys.saveNext(new Storage());
    duringSave = () -> {};
    saveAll(instanceKeys);

    assertThat(instanceKeys.load(leaver)).isEmpty();
    assertThat(written).containsExactly(0, 0, 1);
  }

  @Test
  void keyBeyondTheLastSlotIsLeftToItsHello() throws Exception {
    InstanceKeys instanceKeys = new InstanceKeys(0, 2, 1);
    ClientKey last = hold(instanceKeys, 3).get(2);
    saveAll(instanceKeys);

    assertThat(written).containsExactly(0, 1);
    assertThat(instanceKeys.load(last)).isEmpty();
  }

  @Test
  void refusedHelloIsNotTriedAgainAndIsNoFaultOfStorage() throws Exception {
    InstanceKeys instanceKeys = new InstanceKeys(0, 8, 1);
    ClientKey key = hold(instanceKeys, 2).get(0);
    status = GRANT_EXPIRED;
    saveAll(instanceKeys);

    assertThat(written).containsExactly(0, 1);
    assertThat(instanceKeys.load(key)).isEmpty();
  }

  @Test
  void storageThatTakesNoKeyIsNeitherWrittenNorReadForAWhile() throws Exception {
    InstanceKeys instanceKeys = new InstanceKeys(0, 8, 1);
    ClientKey saved = hold(instanceKeys, 2).get(0);
    saveAll(instanceKeys);
    status = INTERNAL;
    hold(instanceKeys, 2);
    saveAll(instanceKeys);

    assertThat(written).containsExactly(0, 1, 2);
    assertThat(instanceKeys.load(saved)).isEmpty();
    assertThat(instanceKeys.untilNextSave().orElseThrow()).isGreaterThan(Duration.ofMinutes(5));
  }
}
