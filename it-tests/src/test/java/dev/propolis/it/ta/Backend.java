package dev.propolis.it.ta;

/** The back ends that the contract suite, every class here named {@code *Contract}, runs on. */
enum Backend {
  SIMULATOR,
  SANITIZED_SIMULATOR,
  OPTEE,
  /** OP-TEE on a real board, whose memory and storage the tests know nothing of. */
  BOARD;

  boolean isOptee() {
    return this == OPTEE || this == BOARD;
  }

  /** The JUnit configuration parameter that names one. */
  static final String PARAMETER = "propolis.tee.backend";

  static final String CONTRACT_PACKAGE = "dev.propolis.it.ta";
  static final String CONTRACT_CLASSES = ".*Contract";
}
