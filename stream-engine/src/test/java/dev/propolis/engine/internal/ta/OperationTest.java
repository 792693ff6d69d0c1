package dev.propolis.engine.internal.ta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The bytes are written out from the table of operations in docs/reference/stream-formats.md. */
class OperationTest {
  private static byte[] hex(String fields) {
    return HexFormat.of().parseHex(fields.replace(" ", ""));
  }

  static Stream<Arguments> operations() {
    return Stream.of(
        arguments("01 00000000", Operation.identity()),
        arguments(
            "02 00000013 aa 01 03 bb 00010000 00000001cc 00000002ddee",
            Operation.start(hex("aa"), 1, 3, hex("bb"), 65_536, hex("cc"), hex("ddee"))),
        arguments("03 00000001 aa", Operation.hello(hex("aa"))),
        arguments("04 00000001 aa", Operation.membership(hex("aa"))),
        arguments(
            "05 00000013 fffffffe 000000000000000000 0002c3a9 aabb",
            Operation.ingest(0xFFFF_FFFEL, Hint.NONE, "é", hex("aabb"))),
        arguments(
            "06 00000011 0000000000000001 020000000000000003",
            Operation.segment(1, Hint.parallel(3))),
        arguments(
            "07 0000001a 3f 010000000000000100 0000000000000100 ffffffffffffffff",
            Operation.run(63, Hint.after(256), 256, -1)),
        arguments("08 00000008 0000000100000000", Operation.close(1L << 32)),
        arguments("09 00000008 0000000000000002", Operation.result(2)),
        arguments("0a 00000000", Operation.output()),
        arguments("0b 00000001 aa", Operation.importPartial(hex("aa"))),
        arguments("0c 00000008 0000000000000005", Operation.abandon(5)),
        arguments("0d 00000000", Operation.checkpoint()),
        arguments("0e 00000000", Operation.usage()),
        arguments("0f 00000000", Operation.save()),
        arguments("10 00000001 aa", Operation.load(hex("aa"))),
        arguments("11 00000008 0000000000000005", Operation.giveUp(5)),
        arguments("12 00000000", Operation.proceed()));
  }

  @ParameterizedTest
  @MethodSource("operations")
  void eachHasItsCodeItsLengthAndItsFields(String fields, Operation operation) {
    assertThat(encode(List.of(operation))).isEqualTo(hex("01 0001" + fields));
    assertThat(operation.size()).isEqualTo(hex(fields).length);
  }

  @Test
  void requestCountsItsOperationsAndKeepsTheirOrder() {
    assertThat(encode(List.of(Operation.usage(), Operation.output())))
        .isEqualTo(hex("01 0002 0e00000000 0a00000000"));
  }

  private static byte[] encode(List<Operation> operations) {
    WireWriter request = new WireWriter();
    StreamTa.partsOf(operations).forEach(request::bytes);
    return request.toByteArray();
  }
}
