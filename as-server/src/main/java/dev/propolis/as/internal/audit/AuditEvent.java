package dev.propolis.as.internal.audit;

import java.time.Instant;

/**
 * A recorded change.
 *
 * @param id rises with each change
 * @param event what kind of change it was, such as {@code client_revoked}
 * @param subject the name or filter of what was changed
 * @param detail a sentence for people
 */
public record AuditEvent(
    long id, Instant time, String actor, String event, String subject, String detail) {}
