package dev.propolis.as.internal.audit;

/**
 * Chooses recorded changes. An empty member chooses all.
 *
 * @param text is looked for in the actor, the subject and the detail, whatever its case
 */
public record AuditFilter(String actor, String event, String subject, String text) {
  public static final AuditFilter ALL = new AuditFilter("", "", "", "");
}
