package dev.propolis.cli.internal.stack;

import dev.propolis.cli.internal.CommandException;
import dev.propolis.cli.internal.Json;
import dev.propolis.cli.internal.PrivateFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What a stack keeps from one start to the next. */
record StackSettings(Tee tee, int serverPort, int brokerPort) {
  private static final int VERSION = 1;

  /** Picks free ports. */
  static StackSettings choose(Tee tee) throws IOException {
    try (ServerSocket server = listen(0);
        ServerSocket broker = listen(0)) {
      return new StackSettings(tee, server.getLocalPort(), broker.getLocalPort());
    }
  }

  static StackSettings read(Path file) throws IOException, CommandException {
    Json json = Json.read(file);
    if (json.number("version") != VERSION) {
      throw new CommandException(file + " is from a later release");
    }
    return new StackSettings(
        json.text("tee").equals(Tee.QEMU.toString()) ? Tee.QEMU : Tee.SIMULATOR,
        json.number("as_port"),
        json.number("broker_port"));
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
                brokerPort)));
  }

  String serverUrl() {
    return "https://" + StackFolder.HOST + ":" + serverPort;
  }

  void requireFreePorts() throws CommandException {
    for (int port : List.of(serverPort, brokerPort)) {
      try {
        listen(port).close();
      } catch (IOException e) {
        throw new CommandException("this stack's port " + port + " is in use");
      }
    }
  }

  private static ServerSocket listen(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
  }
}
