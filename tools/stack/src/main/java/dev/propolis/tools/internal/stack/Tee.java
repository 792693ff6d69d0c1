package dev.propolis.tools.internal.stack;

import dev.propolis.protocol.internal.grant.TeeKind;
import java.util.Locale;

/** Where a stack's relay runs. Neither protects anything from the host. */
public enum Tee {
  SIMULATOR(TeeKind.SIMULATOR, "the TEE simulator"),
  QEMU(TeeKind.OPTEE_DEVELOPMENT, "OP-TEE in QEMU");

  final TeeKind kind;
  private final String description;

  Tee(TeeKind kind, String description) {
    this.kind = kind;
    this.description = description;
  }

  public String description() {
    return description;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
