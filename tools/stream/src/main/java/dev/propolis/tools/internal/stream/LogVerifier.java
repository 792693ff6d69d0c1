package dev.propolis.tools.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.stream.DeployedQuery;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Verifies one saved log. */
public final class LogVerifier {
  private final @Nullable String rootKey;
  private final @Nullable Path config;
  private final Bounds bounds;
  private final ResultOutput.Factory output;
  private final List<byte[]> memberships = new ArrayList<>();
  private byte[] manifest = {};
  private @Nullable ResultVerifier verifier;
  private @Nullable ResultOutput printer;
  private @Nullable WindowResult last;
  private long missing;
  private long rows;

  /** With a {@code config}, that client asks the server for the root key. */
  public LogVerifier(
      @Nullable String rootKey, @Nullable Path config, Bounds bounds, ResultOutput.Factory output) {
    this.rootKey = rootKey;
    this.config = config;
    this.bounds = bounds;
    this.output = output;
  }

  /** A {@code whole} log has one run, from its start until all sources have ended. */
  public void verify(Path file, boolean whole)
      throws IOException, CommandException, ViolationException {
    SavedLog.read(file, this::visit);
    if (verifier == null || printer == null || last == null) {
      throw new CommandException("the log holds no result that can be verified");
    }
    if (whole) {
      verifier.checkWhole();
    }
    printer.finish();
    Notices.say(
        "verified "
            + rows
            + " rows and "
            + verifier.records()
            + " audit records, "
            + (last.isLast() ? "until all sources ended" : "up to " + last.end()));

    if (missing > 0) {
      throw new CommandException("windows that are missing from the log: " + missing);
    }
  }

  private void visit(int type, byte[] object)
      throws IOException, CommandException, ViolationException {
    if (type == SavedLog.MANIFEST) {
      begin(object);
    } else if (verifier == null || printer == null) {
      throw new ViolationException(
          ViolationException.Kind.BROKEN_LOG, "the log does not begin with a manifest");
    } else if (type == SavedLog.GAP) {
      verifier.allowGap();
    } else if (type == SavedLog.MEMBERSHIP) {
      memberships.add(object);
    } else {
      try {
        for (WindowResult result : verifier.accept(object)) {
          rows += printer.print(result);
          missing += result.status() == WindowResult.Status.MISSING ? result.windows() : 0;
          last = result;
        }
        verifier.checkAlive();
      } catch (ViolationException e) {
        if (e.kind().isTampering()) {
          throw e;
        }
        printer.print(e);
      }
    }
  }

  private void begin(byte[] signed) throws CommandException, ViolationException {
    if (verifier != null && Arrays.equals(signed, manifest)) {
      verifier.allowGap();
      return;
    } else if (verifier != null) {
      throw new CommandException(
          "the log goes on with another deployment of the query; save each to a file of its own");
    }
    manifest = signed;
    verifier =
        bounds
            .apply(ResultVerifier.builder(rootKey(), signed, this::membershipsAfter))
            .withoutClock()
            .build();
    printer = output.open(signed);
  }

  private byte[] rootKey() throws CommandException {
    try {
      if (config == null) {
        return VerifyingKey.of(Base64Url.decode(requireNonNull(rootKey), "the key")).toByteArray();
      }
      try (PropolisClient client = PropolisClient.builder(config).build()) {
        DeployedQuery query = client.describeQuery(Manifest.read(manifest).deployment().name(), 0);
        // The log could leave out a membership that the TA was not given.
        memberships.addAll(
            Arrays.equals(query.manifest(), manifest) ? query.memberships() : List.of());
        return query.rootKey();
      }
    } catch (FormatException e) {
      throw new CommandException((config == null ? "--root-key: " : "") + e.getMessage());
    }
  }

  private List<byte[]> membershipsAfter(int version) {
    return memberships.stream().filter(signed -> isAfter(signed, version)).toList();
  }

  private static boolean isAfter(byte[] membership, int version) {
    try {
      return Membership.read(membership).version() > version;
    } catch (FormatException e) {
      // The verifier then names the fault.
      return true;
    }
  }
}
