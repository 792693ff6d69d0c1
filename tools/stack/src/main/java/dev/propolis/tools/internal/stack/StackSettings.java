package dev.propolis.tools.internal.stack;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.LoopbackPorts;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What a stack keeps from one start to the next.
 *
 * @param stockPort the port of the listener for stock clients, if {@link #hasStockListener}
 */
record StackSettings(Tee tee, int serverPort, int brokerPort, int stockPort) {
  private static final int VERSION = 2;

  /** Picks free ports. */
  static StackSettings choose(Tee tee) throws IOException {
    return new StackSettings(
        tee, LoopbackPorts.reserveAny(), LoopbackPorts.reserveAny(), LoopbackPorts.reserveAny());
  }

  static StackSettings read(Path file) throws IOException, CommandException {
    return Json.read(file, json -> parse(json, file));
  }

  private static StackSettings parse(JsonMembers json, Path file) throws FormatException {
    if (json.number("version") != VERSION) {
      throw new FormatException(
          file
              + " has version "
              + json.number("version")
              + ", and this release needs "
              + VERSION
              + ". The stack must be remade: name a new folder, or delete this one with its clients, keys and messages");
    }
    return new StackSettings(
        json.text("tee").equals(Tee.QEMU.toString()) ? Tee.QEMU : Tee.SIMULATOR,
        (int) json.number("as_port"),
        (int) json.number("broker_port"),
        (int) json.number("stock_port"));
  }

  void write(Path file) throws IOException {
    PrivateFiles.write(
        file,
        Json.write(
            Map.of(
                "version",
                VERSION,
                "tee",
                tee.toString(),
                "as_port",
                serverPort,
                "broker_port",
                brokerPort,
                "stock_port",
                stockPort)));
  }

  /** Only one port is forwarded into the QEMU guest. */
  boolean hasStockListener() {
    return tee != Tee.QEMU;
  }

  String serverUrl() {
    return "https://" + StackFolder.HOST + ":" + serverPort;
  }

  void reservePorts() throws CommandException {
    List<Integer> ports =
        hasStockListener()
            ? List.of(serverPort, brokerPort, stockPort)
            : List.of(serverPort, brokerPort);
    for (int port : ports) {
      if (!LoopbackPorts.reserve(port)) {
        throw new CommandException("this stack's port " + port + " is in use");
      }
    }
  }
}
