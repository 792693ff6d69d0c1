package dev.propolis.as.internal.audit;

/**
 * Chooses recorded changes. An empty member chooses all.
 *
 * @param client chooses the changes to that client, and none to a role or user of its name
 * @param text is looked for in the actor, the subject and the detail, whatever its case
 */
public record AuditFilter(String actor, String event, String subject, String client, String text) {
  public static final AuditFilter ALL = new AuditFilter("", "", "", "", "");
}
