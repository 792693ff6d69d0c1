package dev.propolis.bench.broker;

import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SealedDevice;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.PayloadKey;
import dev.propolis.protocol.internal.e2e.VerifiedRoots;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A connection, and what its protection level does to a payload on the way out and in. */
record Party(String clientId, RawClient raw, Codec seal, Codec open) implements AutoCloseable {
  private static final Codec UNCHANGED = (topic, payload) -> payload;

  interface Codec {
    byte[] apply(String topic, byte[] payload) throws Exception;
  }

  /** Makes parties that can read each other. */
  interface Kind {
    Party connect(String... filters) throws Exception;
  }

  static Kind unchecked(Site site, int port, Iterator<String> clientIds) {
    return filters -> {
      String id = clientIds.next();
      RawClient raw = new RawClient(port, site.tls);
      raw.exchange(Packets.connect(id, new byte[0], null)).is(Packets.CONNACK, 0);
      return new Party(id, raw, UNCHANGED, UNCHANGED);
    };
  }

  static Kind of(Site site, ProtectionLevel level) {
    PayloadKey key = PayloadKey.generate();
    SigningKey messageKey = SigningKey.generate();
    // All readers get the same bytes, so one check of each signature serves them all.
    Map<Bytes, byte[]> opened = new HashMap<>();
    return filters -> {
      Principal principal = site.add(filters);
      if (level == ProtectionLevel.SEALED) {
        SealedDevice device = new SealedDevice(principal, "load", site.ours.raw());
        return new Party(principal.name() + ":load", device.raw, device::seal, device::open);
      }
      RawClient raw = site.ours.raw().admitted(principal.name(), principal.token());
      return level == ProtectionLevel.PLAIN
          ? new Party(principal.name(), raw, UNCHANGED, UNCHANGED)
          : endToEnd(raw, principal.name(), key, messageKey, opened);
    };
  }

  /** Both ends have the key already, as they do once it has been delivered. */
  private static Party endToEnd(
      RawClient raw,
      String name,
      PayloadKey key,
      SigningKey messageKey,
      Map<Bytes, byte[]> opened) {
    E2eRecord.Sealer sealer = new E2eRecord.Sealer(key, messageKey);
    VerifiedRoots roots = new VerifiedRoots();
    EnvelopeOpener opener = new EnvelopeOpener(key.secret());
    Bytes run = Bytes.copyOf(Entropy.bytes(Provenance.RUN_SIZE));
    AtomicLong sequence = new AtomicLong();
    return new Party(
        name,
        raw,
        (topic, payload) ->
            sealer.seal(
                topic,
                new Provenance(
                    false,
                    false,
                    false,
                    name,
                    run,
                    sequence.incrementAndGet(),
                    Instant.now(),
                    null),
                Packets.content(payload)),
        (topic, payload) -> {
          Bytes record = Bytes.copyOf(payload);
          if (!opened.containsKey(record)) {
            opened.put(
                record,
                E2eRecord.parse(payload)
                    .open(topic, opener, messageKey.verifyingKey(), roots)
                    .payload());
          }
          return opened.get(record);
        });
  }

  @Override
  public void close() throws IOException {
    raw.close();
  }
}
