package dev.propolis.query;

/**
 * One worker's close of a run of windows.
 *
 * @param failure the status with which they failed there, or COMPLETE
 * @param late its late events since its close before, or negative if the replay began in between
 */
record Closure(
    long first,
    long last,
    Coverage coverage,
    boolean hasSegments,
    int failure,
    int version,
    long late) {}
