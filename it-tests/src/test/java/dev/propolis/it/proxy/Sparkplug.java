package dev.propolis.it.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;

/** The payloads of Sparkplug B 3.0 that the tests need, with one character for each byte. */
final class Sparkplug {
  private Sparkplug() {}

  /** A host application's STATE. Its Will has the same time as its birth. */
  static String state(boolean online, long time) {
    return "{\"online\":" + online + ",\"timestamp\":" + time + "}";
  }

  /** An NBIRTH: a timestamp, the metric {@code bdSeq}, and the {@code seq} 0. */
  static String birth(int bdSeq) {
    return bytes("0880d095ffbc31") + death(bdSeq) + bytes("1800");
  }

  /** An NDEATH, whose one metric is {@code bdSeq}, an Int64 below 128. */
  static String death(int bdSeq) {
    return bytes("120b0a05") + "bdSeq" + bytes("200458") + (char) bdSeq;
  }

  private static String bytes(String hex) {
    return new String(HexFormat.of().parseHex(hex), ISO_8859_1);
  }
}
