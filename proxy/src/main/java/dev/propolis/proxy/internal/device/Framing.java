package dev.propolis.proxy.internal.device;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;

/**
 * Gives the codec one whole packet at a time, and none that would take far more memory decoded than
 * it does on the wire. The codec makes objects for each property and filter, and reads as many as
 * their lengths claim, even beyond the packet's end.
 */
public final class Framing extends ByteToMessageDecoder {
  /** Of a packet without the payload of a PUBLISH. */
  private static final int MAX_HEAD = 256 * 1024;

  private static final int PUBLISH = 3;
  private static final int QOS_BITS = 0x06;
  private static final int INCOMPLETE = -1;

  private final int maxPacketSize;
  private final ReadGate gate;
  private final DeviceHandler handler;
  private boolean failed;

  public Framing(int maxPacketSize, ReadGate gate, DeviceHandler handler) {
    this.maxPacketSize = maxPacketSize;
    this.gate = gate;
    this.handler = handler;
  }

  /** A decoder would keep a large packet's buffer for as long as a byte of the next is in it. */
  public static void shrink(ByteBuf held) {
    if (held.capacity() > MAX_HEAD
        && held.readerIndex() > held.readableBytes()
        && held.refCnt() == 1
        && held.capacity() < held.maxCapacity()) {
      held.discardReadBytes().capacity(held.writerIndex());
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
    super.channelRead(context, bytes);
    shrink(internalBuffer());
    gate.onFramed(actualReadableBytes());
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf bytes, List<Object> decoded) {
    try {
      if (!failed) {
        passOne(context, bytes);
      }
    } catch (Refusal fault) {
      failed = true;
      handler.onFault(context, fault);
    }
    if (failed) {
      bytes.skipBytes(bytes.readableBytes());
    }
  }

  private void passOne(ChannelHandlerContext context, ByteBuf bytes) {
    ByteBuf rest = bytes.slice();
    int header = rest.readUnsignedByte();
    int length = readVariable(rest);
    if (length > maxPacketSize) {
      throw tooLarge(maxPacketSize);
    }
    if (length == INCOMPLETE || length > rest.readableBytes()) {
      return;
    }
    int size = rest.readerIndex() + length;
    if (length > MAX_HEAD && !isMostlyPayload(header, rest)) {
      throw new Refusal(
          Refusal.PACKET_TOO_LARGE,
          "a packet has more than " + MAX_HEAD + " bytes beside its payload");
    }
    if (gate.isOverrun()) {
      throw new Refusal(Refusal.QUOTA_EXCEEDED, "the device sends too many packets at once");
    }
    long before = handler.packets();
    context.fireChannelRead(bytes.readRetainedSlice(size));
    if (handler.packets() != before + 1) {
      throw malformed();
    }
  }

  /** MQTT 5 section 3.3.2. */
  private boolean isMostlyPayload(int header, ByteBuf body) {
    if (header >> 4 != PUBLISH) {
      return false;
    }
    int topicSize = body.readUnsignedShort();
    body.skipBytes(topicSize + ((header & QOS_BITS) == 0 ? 0 : 2));
    return !handler.isMqtt5() || topicSize + readVariable(body) <= MAX_HEAD;
  }

  /** MQTT 5 section 1.5.5. */
  private static int readVariable(ByteBuf bytes) {
    int number = 0;
    for (int shift = 0; shift < 28; shift += 7) {
      if (!bytes.isReadable()) {
        return INCOMPLETE;
      }
      byte digit = bytes.readByte();
      number |= (digit & 0x7F) << shift;
      if (digit >= 0) {
        return number;
      }
    }
    throw malformed();
  }

  static Refusal tooLarge(int maxPacketSize) {
    return new Refusal(
        Refusal.PACKET_TOO_LARGE, "a packet is larger than " + maxPacketSize + " bytes");
  }

  static Refusal malformed() {
    return new Refusal(Refusal.MALFORMED_PACKET, "a packet is malformed");
  }
}
