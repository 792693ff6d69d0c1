package dev.propolis.client.internal.e2e;

import dev.propolis.client.PropolisException;
import dev.propolis.protocol.internal.e2e.Credential;
import dev.propolis.protocol.internal.e2e.KeyDelivery;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferKey;
import dev.propolis.protocol.internal.e2e.PayloadKey;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.ChecksummedEntries;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.storage.internal.SecretFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The file in which a subscriber with a persistent session keeps its secrets.
 * docs/reference/e2e-formats.md has its format.
 */
final class KeyFile {
  private static final int MAX_SIZE = 256 << 20;
  private static final int OFFER = 1;
  private static final int KEY = 2;
  private static final int DATED_KEY = 3;

  private final Path path;

  /** Whether the file may end in half an entry, behind which nothing could be read. */
  private boolean mayBeTorn = true;

  KeyFile(Path path) {
    this.path = path.toAbsolutePath();
  }

  void read(Consumer<OwnOffer> offers, Consumer<HeldKey> keys) {
    try (InputStream input = Files.newInputStream(path)) {
      byte[] content = input.readNBytes(MAX_SIZE + 1);
      if (content.length > MAX_SIZE) {
        throw new FormatException("it is larger than " + (MAX_SIZE >> 20) + " MiB");
      }
      readEntries(WireReader.object(ObjectType.KEY_FILE, content), offers, keys);
    } catch (NoSuchFileException e) {
      // The first offer makes it.
    } catch (IOException | FormatException e) {
      throw new PropolisException(
          PropolisException.Kind.INVALID,
          "cannot read the e2e keys in "
              + path
              + ": "
              + Causes.describe(e)
              + "; without that file the client starts, but cannot read what is queued for it",
          e);
    }
  }

  /** Replaces the file, at once or not at all, by one that only its owner can read. */
  void replace(Collection<OwnOffer> offers, List<HeldKey> keys) {
    WireWriter content = WireWriter.object(ObjectType.KEY_FILE);
    offers.forEach(
        own ->
            content.bytes(
                ChecksummedEntries.frame(
                    new WireWriter()
                        .u8(OFFER)
                        .bytes(own.key().reveal())
                        .bytes16(own.offer().toByteArray()))));
    keys.forEach(key -> content.bytes(entryOf(key)));
    try {
      SecretFile.replace(path, content.toByteArray());
      mayBeTorn = false;
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  void append(HeldKey key) {
    try (FileChannel channel =
        FileChannel.open(
            path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DSYNC)) {
      if (mayBeTorn) {
        channel.truncate(wholeLength());
      }
      mayBeTorn = true;
      channel.position(channel.size());
      for (ByteBuffer entry = ByteBuffer.wrap(entryOf(key)); entry.hasRemaining(); ) {
        channel.write(entry);
      }
      mayBeTorn = false;
    } catch (IOException | FormatException e) {
      throw cannotWrite(e);
    }
  }

  private int wholeLength() throws IOException, FormatException {
    byte[] content = Files.readAllBytes(path);
    return content.length
        - readEntries(WireReader.object(ObjectType.KEY_FILE, content), offer -> {}, key -> {});
  }

  /** Returns how many bytes a crash has left of a last entry. Its delivery was not acknowledged. */
  private static int readEntries(WireReader file, Consumer<OwnOffer> offers, Consumer<HeldKey> keys)
      throws FormatException {
    while (file.remaining() > 0) {
      int left = file.remaining();
      Optional<byte[]> entry = ChecksummedEntries.next(file);
      if (entry.isEmpty()) {
        return left;
      }
      WireReader reader = new WireReader(entry.get(), "key file");
      switch (reader.u8()) {
        case OFFER -> {
          OfferKey key = OfferKey.read(reader);
          offers.accept(new OwnOffer(Offer.parse(reader.bytes16()), key));
        }
        case KEY -> keys.accept(readKey(reader, Instant.EPOCH));
        case DATED_KEY -> keys.accept(readKey(reader, reader.time()));
        default -> throw reader.malformed("unknown kind of entry");
      }
      reader.end();
    }
    return 0;
  }

  private static HeldKey readKey(WireReader reader, Instant notBefore) throws FormatException {
    // What has been read under it is not stored, so the first message after a restart is no gap.
    return new HeldKey(
        Names.checkReceived(reader.text8()),
        reader.text16(),
        Credential.read(reader),
        new KeyDelivery.Contents(
            PayloadKey.read(reader),
            reader.id(Provenance.RUN_SIZE),
            0,
            KeyDelivery.readMessageKey(reader)),
        notBefore,
        reader.time());
  }

  private static byte[] entryOf(HeldKey key) {
    WireWriter entry =
        key.credential.write(
            new WireWriter().u8(DATED_KEY).time(key.notBefore).text8(key.origin).text16(key.topic));
    key.contents.key().write(entry).bytes(key.contents.run().toByteArray());
    KeyDelivery.writeMessageKey(entry, key.contents.messageKey());
    return ChecksummedEntries.frame(entry.time(key.keepUntil));
  }

  private PropolisException cannotWrite(Exception e) {
    return new PropolisException(
        PropolisException.Kind.INVALID,
        "cannot save the e2e keys to " + path + ": " + Causes.describe(e),
        e);
  }
}
